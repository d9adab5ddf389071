/** `kenaz doctor`. */
import { spawnSync } from "node:child_process";
import { howToInstall, Llvm, neededTools } from "../amp/llvm.ts";
import { findLibdevice, findRocmLibraries, lacks } from "../amp/targets.ts";
import { compilerCommand } from "../compiler/driver/c-compiler.ts";
import { listDevices } from "../compiler/driver/devices.ts";
import type { Backend } from "../compiler/program-map.ts";
import { compilerVersion } from "../profiles/compiler-version.ts";
import { rankDevices, type Device } from "../profiles/devices.ts";
import { findTool } from "../profiles/external-tools.ts";
import { formatBytes, plural } from "../profiles/format.ts";
import { versionOf } from "../profiles/toolchains/toolchain.ts";
import { withStore } from "./stored/with-store.ts";
import { formatTable, type Column } from "./table.ts";

const needsCompiler = "Every back end needs a C compiler: sudo apt-get install gcc libc6-dev";
const remedies: Readonly<Record<Backend, string>> = {
  c: needsCompiler,
  multicore: needsCompiler,
  opencl: "Install your GPU's OpenCL driver, or PoCL to run on the CPU: sudo apt-get install pocl-opencl-icd",
  cuda: "CUDA needs an NVIDIA GPU, its driver, and NVRTC from the CUDA toolkit or conda-forge's cuda-nvrtc.",
};

const columns: readonly Column<Device>[] = [
  { title: "Back end", cell: ({ backend }) => backend },
  { title: "Device", cell: ({ name }) => name },
  { title: "Kind", cell: ({ kind }) => kind },
  { title: "Units", isFigure: true, cell: ({ computeUnits }) => computeUnits },
  { title: "Memory", isFigure: true, cell: ({ memoryBytes }) => formatBytes(memoryBytes) },
  { title: "Driver", cell: ({ platform, driver }) => `${platform} ${driver}` },
];

export const deviceTable = (devices: readonly Device[]): string => formatTable(columns, devices);

function describeCompiler(): string {
  const [program, ...args] = compilerCommand(["--version"]);
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8" });
  return status === 0 ? stdout.split("\n")[0] : `"${program}" was not found`;
}

async function describeNvcc(): Promise<string> {
  try {
    return await versionOf({ program: [findTool("nvcc")], variables: {}, flags: [] });
  } catch (error) {
    return (error as Error).message;
  }
}

function describeAmp(): string {
  const llvm = new Llvm();
  const missing = neededTools.filter((tool) => !llvm.find(tool)).map((tool) => llvm.nameOf(tool));
  if (missing.length > 0) return `needs ${missing.join(", ")}. ${howToInstall}`;
  const found = { ptx: findLibdevice(), hsa: findRocmLibraries(), spirv: llvm.find("llvm-spirv") };
  const limits = (["ptx", "hsa", "spirv"] as const).flatMap((target) =>
    found[target] ? [] : `For ${target}, ${lacks[target]}.`,
  );
  const version = spawnSync(llvm.nameOf("clang"), ["--version"], { encoding: "utf8" }).stdout.split("\n")[0];
  return [version, ...limits].join(`\n${" ".repeat(12)}`);
}

async function describeStore(): Promise<string> {
  try {
    return await withStore((store) => `${store.path} (${plural(store.list().length, "run")})`);
  } catch (error) {
    process.exitCode = 1;
    return (error as Error).message;
  }
}

/** Exits 1 if no program could be profiled. A missing GPU is no failure. */
export async function doctor(): Promise<void> {
  const { devices, missing } = await listDevices();
  const tools = {
    Kenaz: compilerVersion(),
    "Node.js": process.version,
    "C compiler": describeCompiler(),
    "CUDA files": await describeNvcc(),
    "C++ AMP": describeAmp(),
    Store: await describeStore(),
  };
  for (const [name, state] of Object.entries(tools)) console.log(name.padEnd(12) + state);
  if (devices.length === 0) {
    console.log(`\nNothing can run here. ${missing[0].reason}\n  ${remedies.c}`);
    process.exitCode = 1;
    return;
  }
  console.log(`\nDevices, best first:\n${deviceTable(rankDevices(devices))}`);
  for (const { backend, reason } of missing) console.log(`\nNo ${backend} device. ${reason}\n  ${remedies[backend]}`);
}
