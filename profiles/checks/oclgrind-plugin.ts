/** Builds the plug-in that notes accesses, against the headers of the installed Oclgrind and of its LLVM. */
import { execFile } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { cacheFolder } from "../../compiler/driver/folders.ts";
import { keepInCache } from "../../compiler/driver/runtime.ts";
import { findTool } from "../external-tools.ts";
import { hashOf } from "../parts.ts";

const source = join(import.meta.dirname, "../../native/oclgrind/accesses.cc");
const run = promisify(execFile);

/** The library's path, or else a sentence on what is missing. */
export async function accessPlugin(
  scratch: string,
  signal?: AbortSignal,
): Promise<{ path: string } | { lack: string }> {
  const oclgrind = findTool("oclgrind");
  const key = hashOf(statSync(oclgrind).mtimeMs + readFileSync(source, "utf8"));
  const name = `oclgrind-${key.slice(0, 24)}.so`;
  if (existsSync(join(cacheFolder(), name))) return { path: join(cacheFolder(), name) };

  // Oclgrind puts its library into the program that it runs, where it brings LLVM's along.
  const { stdout: loaded } = await run(oclgrind, ["cat", "/proc/self/maps"], { signal });
  const llvm = /libLLVM(?:-|\.so\.)(\d+)/.exec(loaded)?.[1] ?? "";
  const path = join(scratch, name);
  const flags = [
    "-std=c++17",
    "-O1",
    "-w",
    "-fno-rtti",
    "-shared",
    "-fPIC",
    `-I/usr/include/llvm-${llvm}`,
    `-I/usr/include/llvm-c-${llvm}`,
  ];
  try {
    await run("c++", [...flags, source, "-o", path], { signal });
  } catch {
    signal?.throwIfAborted();
    const packages = `g++ liboclgrind-dev opencl-c-headers llvm-${llvm && `${llvm}-`}dev`;
    return {
      lack: `Access patterns need the headers of Oclgrind and LLVM. On Debian or Ubuntu: sudo apt-get install ${packages}`,
    };
  }
  keepInCache(path, name);
  return { path };
}
