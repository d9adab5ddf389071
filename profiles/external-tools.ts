/** Finds and runs the programs and libraries of other makers that some views need. */
import { execFile } from "node:child_process";
import { accessSync, constants, globSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cudaToolkits, newestFirst } from "../compiler/driver/toolkits.ts";
import { RunError } from "./failure.ts";

/** Paths that may not exist, and last the bare names, which the system's loader looks for. */
export function cuptiLibraries(env: NodeJS.ProcessEnv, versionedToolkits?: readonly string[]): string[] {
  const names = ["libcupti.so.13", "libcupti.so.12"];
  const folders = cudaToolkits(env, versionedToolkits).flatMap((toolkit) =>
    ["lib64", "lib", "extras/CUPTI/lib64"].map((folder) => join(toolkit, folder)),
  );
  const paths = folders.flatMap((folder) => names.map((name) => join(folder, name)));
  return [...paths, ...names];
}

/** As a shell does, it passes over what it may not run or look at. */
export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const inToolkit = (condaPackage: string) => `It is in the CUDA toolkit, and in conda-forge's ${condaPackage}.`;
const inPackage = (name: string) => `On Debian or Ubuntu: sudo apt-get install ${name}`;

const whereToGet = {
  nvdisasm: inToolkit("cuda-nvdisasm"),
  nvcc: inToolkit("cuda-nvcc"),
  ptxas: inToolkit("cuda-nvcc-tools"),
  "compute-sanitizer": inToolkit("cuda-sanitizer-api"),
  clang: inPackage("clang rocm-device-libs"),
  "llvm-objdump": inPackage("llvm"),
  "llvm-dis": inPackage("llvm"),
  "spirv-dis": inPackage("spirv-tools"),
  objdump: inPackage("binutils"),
  oclgrind: inPackage("oclgrind"),
};
export type Tool = keyof typeof whereToGet;

/** Of LLVM's programs, which are installed with their versions in their names, the newest is taken. */
export function findTool(tool: Tool): string {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...cudaToolkits().map((root) => join(root, "bin"))];
  const versioned = /^(clang|llvm)/.test(tool) ? newestFirst(globSync(`/usr/bin/${tool}-[0-9]*`)) : [];
  const found = [...versioned, ...folders.flatMap((folder) => (folder ? join(folder, tool) : []))].find(isExecutable);
  if (!found) throw new RunError("tool", `This needs ${tool}, which is not installed. ${whereToGet[tool]}`);
  return found;
}

const mostOutputBytes = 2 ** 28;

/** Gives its output. `failure` starts the message if it fails, and its own last words follow. */
export function runTool(tool: Tool, args: readonly string[], failure: string, signal?: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(findTool(tool), args, { signal, maxBuffer: mostOutputBytes }, (error, stdout, stderr) => {
      if (error) reject(new RunError("tool", `${failure}\n${stderr.trim().slice(-2000) || error.message}`));
      else resolve(stdout);
    });
  });
}
