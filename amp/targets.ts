/** Makes each device's code of the kernels' OpenCL C. */
import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cudaToolkits } from "../compiler/driver/toolkits.ts";
import type { DeviceCode } from "./device/compile.ts";
import type { Llvm } from "./llvm.ts";
import type { Target } from "./target-names.ts";

export interface Dump {
  readonly target: Exclude<Target, "cpu"> | "ir";
  /** What the runtime calls it: the target, or an AMD architecture. */
  readonly name: string;
  readonly content: Buffer;
}

export interface TargetJob {
  readonly llvm: Llvm;
  readonly scratch: string;
  readonly amdGpus: readonly string[];
}

export const usualAmdGpus = ["gfx942", "gfx1100"];

export const findLibdevice = (): string | undefined =>
  [...cudaToolkits(), "/usr/lib/cuda"]
    .map((toolkit) => join(toolkit, "nvvm/libdevice/libdevice.10.bc"))
    .find(existsSync);

/** Where ROCm's own packages, conda-forge's and Debian's put them. Those in `beside` come before the last two. */
export function findRocmLibraries(beside?: string): string | undefined {
  const roots = [
    process.env.ROCM_PATH,
    "/opt/rocm",
    beside,
    process.env.CONDA_PREFIX && `${process.env.CONDA_PREFIX}/lib`,
  ];
  const debians = globSync("/usr/lib/{*,llvm-*/lib/clang/*}/amdgcn/bitcode");
  const folders = [...roots.flatMap((root) => (root ? join(root, "amdgcn/bitcode") : [])), ...debians];
  return folders.find((folder) => existsSync(join(folder, "ocml.bc")));
}

export const lacks = {
  ptx: "mathematical functions need libdevice, from the CUDA toolkit or conda-forge's cuda-nvvm-tools",
  hsa: "mathematical functions need ROCm's device libraries: sudo apt-get install rocm-device-libs",
  spirv: "it needs llvm-spirv-19, from Debian 13 or conda-forge",
};

const asOpenclC = ["-x", "cl", "-cl-std=CL1.2", "-w", "-o", "-"];
const withoutBuiltins = [
  ...asOpenclC,
  "-O3",
  "-cl-no-stdinc",
  "-DKZ_WITHOUT_BUILTINS",
  "-cl-fp32-correctly-rounded-divide-sqrt",
  "-nogpulib",
];
const linking = (paths: readonly string[]) =>
  paths.flatMap((path) => ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", path]);
const callsLibrary = ({ kernels }: DeviceCode) =>
  kernels.some(({ declarations }) => declarations.some((line) => line.startsWith("KZ_DECLARE")));

/** For an old architecture, which a driver can finish for any later GPU. */
async function ptx(code: DeviceCode, { llvm }: TargetJob): Promise<Dump[] | undefined> {
  const libraries = callsLibrary(code) ? findLibdevice() : [];
  if (!libraries) return undefined;
  const target = ["--target=nvptx64-nvidia-cuda", "-march=sm_52", "--cuda-feature=+ptx60", "--cuda-path=/nonexistent"];
  const lines = ["-gline-directives-only", "-fdebug-compilation-dir=.", "-mllvm", "-nvptx-prec-sqrtf32"];
  let text = String(
    await llvm.run(
      "clang",
      [...withoutBuiltins, ...target, ...lines, ...linking([libraries].flat()), "-S", "-"],
      code.openclC,
    ),
  );
  // Clang does not pass on a tile's size, without which the driver may give each thread more registers than a tile has.
  for (const { name, tile } of code.kernels.filter(({ tile }) => tile.length > 0))
    text = text.replace(
      new RegExp(`\\.entry ${name}\\([^)]*\\)`),
      `$&\n.maxntid ${tile.reduce((a, b) => a * b)}, 1, 1`,
    );
  return [{ target: "ptx", name: "ptx", content: Buffer.from(text) }];
}

/** The settings that ROCm's libraries read. */
function rocmSettings(gpu: string): string {
  const [, major, minor, step] = /^gfx(\d+)(\w)(\w)$/.exec(gpu) ?? [];
  const isa = 1000 * +major + 100 * parseInt(minor, 16) + parseInt(step, 16);
  const flags = {
    finite_only_opt: 0,
    unsafe_math_opt: 0,
    daz_opt: 0,
    correctly_rounded_sqrt32: 1,
    wavefrontsize64: +(+major < 10),
  };
  const define = (name: string, value: string) =>
    `@__oclc_${name} = linkonce_odr protected addrspace(4) constant ${value}\n`;
  return [
    define("ISA_version", `i32 ${isa || 0}`),
    ...Object.entries(flags).map(([name, value]) => define(name, `i8 ${value}`)),
  ].join("");
}

async function hsa(code: DeviceCode, { llvm, scratch, amdGpus }: TargetJob): Promise<Dump[] | undefined> {
  const folder = callsLibrary(code) ? findRocmLibraries() : "";
  if (folder === undefined) return undefined;
  const build = async (gpu: string): Promise<Dump> => {
    const [settings, object] = ["ll", "o"].map((extension) => join(scratch, `${gpu}.${extension}`));
    const target = ["--target=amdgcn-amd-amdhsa", `-mcpu=${gpu}`, "-mcode-object-version=5"];
    if (folder) {
      writeFileSync(settings, rocmSettings(gpu));
      await llvm.run("opt", [settings, "-mtriple=amdgcn-amd-amdhsa", "-o", `${settings}.bc`]);
    }
    const libraries = folder ? linking([join(folder, "ocml.bc"), `${settings}.bc`]) : [];
    await llvm.run("clang", [...withoutBuiltins, ...target, ...libraries, "-c", "-o", object, "-"], code.openclC);
    await llvm.run("ld.lld", ["-shared", "--no-undefined", object, "-o", `${object}.hsaco`]);
    return { target: "hsa", name: gpu, content: readFileSync(`${object}.hsaco`) };
  };
  return Promise.all(amdGpus.map(build));
}

/** Unoptimised, since the translator does not take all that the optimiser makes, and the driver optimises anyway. */
async function spirv(code: DeviceCode, { llvm }: TargetJob): Promise<Dump[] | undefined> {
  if (!llvm.find("llvm-spirv")) return undefined;
  const bitcode = await llvm.run(
    "clang",
    [
      ...asOpenclC,
      "--target=spir64",
      "-O1",
      "-Xclang",
      "-disable-llvm-passes",
      "-Xclang",
      "-disable-lifetime-markers",
      "-c",
      "-emit-llvm",
      "-",
    ],
    code.openclC,
  );
  return [
    {
      target: "spirv",
      name: "spirv",
      content: await llvm.run("llvm-spirv", ["--spirv-max-version=1.0", "-o", "-", "-"], bitcode),
    },
  ];
}

/** Each gives nothing if the machine lacks what `lacks` names. */
export const makers = { ptx, hsa, spirv };
