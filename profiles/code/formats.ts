/** Tells what a dumped file is from its contents, and whether it is whole. */
import { isUtf8 } from "node:buffer";
import { declaredLength, elfMagic, embeddedElfs, is64Bit, machineOf } from "./elf.ts";

export const formatNames = {
  ptx: "PTX",
  cubin: "a cubin",
  hsaco: "an HSA code object",
  x86: "x86-64 code",
  pocl: "a PoCL program binary",
  spir: "SPIR",
  spirv: "SPIR-V",
  amdText: "AMD ISA",
  opencl: "OpenCL C",
  cuda: "CUDA",
};
export type Format = keyof typeof formatNames;

const elfMachines: Readonly<Partial<Record<number, Format>>> = { 62: "x86", 190: "cubin", 224: "hsaco" };

const magics: readonly (readonly [Format, string])[] = [
  ["pocl", Buffer.from("poclbin").toString("hex")],
  ["spir", "4243c0de"],
  ["spir", "dec0170b"],
  ["spirv", "03022307"],
];

const signs: readonly (readonly [Format, RegExp])[] = [
  ["ptx", /^[ \t]*\.version\s+\d+\.\d/m],
  ["amdText", /^[ \t]*\.amdgcn_target\b/m],
  ["opencl", /\b(?:__)?kernel\s+(?:__attribute__.*\s+)?void\b/],
  ["cuda", /\b__global__\b/],
];

/** Without a byte order mark or the zeros that drivers put after text. Nothing if the bytes are not text. */
export function asText(bytes: Uint8Array): string | undefined {
  const unpadded = bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1);
  return unpadded.includes(0) || !isUtf8(unpadded) ? undefined : new TextDecoder().decode(unpadded);
}

export function formatOf(bytes: Buffer): Format | undefined {
  if (bytes.subarray(0, 4).equals(elfMagic)) {
    return bytes.length >= 20 && is64Bit(bytes) ? elfMachines[machineOf(bytes)] : undefined;
  }
  const start = bytes.toString("hex", 0, 8);
  const binary = magics.find(([, magic]) => start.startsWith(magic));
  if (binary) return binary[0];
  const text = asText(bytes) ?? "";
  return signs.find(([, sign]) => sign.test(text))?.[0];
}

const shortOf = (bytes: Buffer, length: number) =>
  bytes.length < length ? `it has ${bytes.length} bytes of at least ${length}` : undefined;

/** Each instruction gives its length in words, and a module ends by ending a function. */
function spirvLoss(bytes: Buffer): string | undefined {
  const functionEnd = 56;
  let [at, opcode] = [20, 0];
  for (; at + 4 <= bytes.length; at += 4 * Math.max(1, bytes.readUInt16LE(at + 2))) opcode = bytes.readUInt16LE(at);
  return at === bytes.length && opcode === functionEnd ? undefined : "it ends before its last function does";
}

/** The kernels' count follows the magic, a device's hash and a version. Each kernel has at least one library. */
function poclLoss(bytes: Buffer): string | undefined {
  const libraries = embeddedElfs(bytes);
  const last = libraries.at(-1);
  if (last && last.length < declaredLength(last)) return "its last kernel is incomplete";
  if (bytes.length < 24) return shortOf(bytes, 24);
  const kernels = bytes.readUInt32LE(20);
  return libraries.length < kernels ? `it has code for ${libraries.length} of its ${kernels} kernels` : undefined;
}

function ptxLoss(bytes: Buffer): string | undefined {
  const code = (asText(bytes) ?? "").replace(/\/\/.*|"[^"\n]*"/g, "").trimEnd();
  const count = (letter: string) => code.split(letter).length;
  const isInside = count("{") > count("}") || /\.(entry|func)\b[^{;]*$/.test(code.slice(code.lastIndexOf("}") + 1));
  return isInside ? "it ends inside a function" : undefined;
}

/** What shows that the file was cut short, if anything does. Bitcode is left to LLVM to judge. */
export function lossIn(bytes: Buffer, format: Format): string | undefined {
  if (format === "cubin" || format === "hsaco" || format === "x86") return shortOf(bytes, declaredLength(bytes));
  if (format === "pocl") return poclLoss(bytes);
  return format === "spirv" ? spirvLoss(bytes) : format === "ptx" ? ptxLoss(bytes) : undefined;
}
