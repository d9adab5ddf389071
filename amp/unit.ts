/** The C that goes beside a source file's object: the tables of `runtime/unit.h`, the device code, and the CPU's kernels. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CompiledKernel, DeviceCode } from "./device/compile.ts";
import { ampRuntimeFolder, type Llvm } from "./llvm.ts";
import type { Dump } from "./targets.ts";

export interface Unit {
  readonly symbol: string;
  readonly code: DeviceCode;
  readonly embedded: readonly Dump[];
  readonly runsOnHost: boolean;
}

/** The assembler takes in a file far faster than the compiler does a string. */
function embedding(label: string, file: string): string {
  const lines = [
    ".pushsection .rodata",
    ".balign 16",
    `${label}:`,
    `.incbin ${JSON.stringify(file)}`,
    `${label}_end:`,
    ".byte 0",
    ".popsection",
  ];
  return `__asm__(${JSON.stringify(lines.join("\n"))});\nextern __attribute__((visibility("hidden"))) const char ${label}[], ${label}_end[];`;
}

function threadsOnHost({ name, parameters, tile }: CompiledKernel): string {
  const unpacked = parameters.map(
    ({ cType }, at) => `  ${cType} a${at} = *(${cType} const *)((const ulong *)words + ${at});`,
  );
  const call = `${name}(${parameters.map((_, at) => `a${at}, `).join("")}thread, ${tile.reduce((a, b) => a * b, 1)})`;
  const loop = `  for (ulong thread = first; thread < end; thread++) ${call};`;
  return [`static void run_${name}(const void *words, ulong first, ulong end) {`, ...unpacked, loop, "}"].join("\n");
}

function tables(kernel: CompiledKernel, { symbol: unit, runsOnHost }: Unit): string {
  const { name, symbol, parameters, hasBarriers, privateBytes } = kernel;
  const rows = parameters.map(({ kind, holder, offset, bytes, rank = 0, writes = false, variable }) =>
    [`KZ_AMP_${kind.toUpperCase()}`, holder, offset, bytes, rank, +writes, JSON.stringify(variable)].join(", "),
  );
  const letters = parameters.map(({ kind, bytes }) => (kind === "scalar" ? bytes : "b")).join("");
  const fields = [
    `&${unit}`,
    `"${symbol}"`,
    `"${name}"`,
    `"${letters}"`,
    `arguments_${name}`,
    +hasBarriers,
    privateBytes,
  ];
  return [
    runsOnHost ? threadsOnHost(kernel) : "",
    `static const kz_amp_argument arguments_${name}[] = {${rows.map((row) => `{${row}}`).join(", ")}};`,
    `static const kz_amp_kernel table_${name} = {${fields.join(", ")}, ${runsOnHost ? `run_${name}` : 0}};`,
    `KZ_AMP_LISTED static const kz_amp_kernel *const listed_${name} = &table_${name};`,
  ].join("\n");
}

export async function compileUnit(unit: Unit, object: string, llvm: Llvm, scratch: string): Promise<void> {
  const { symbol, code, embedded, runsOnHost } = unit;
  const embeddings = embedded.map(({ name, content }) => {
    writeFileSync(join(scratch, name), content);
    return embedding(`kz_code_${name}`, join(scratch, name));
  });
  const codes = embedded.map(({ name }) => `{"${name}", kz_code_${name}, kz_code_${name}_end}, `).join("");
  const text = [
    ...['#include "unit.h"', ...embeddings, `static const kz_amp_code codes[] = {${codes}{0}};`],
    `const kz_amp_unit ${symbol} = {codes, ${+code.kernels.some(({ hasBarriers }) => hasBarriers)}};`,
    ...[runsOnHost ? code.openclC : "", ...code.kernels.map((kernel) => tables(kernel, unit))],
  ];
  const flags = [
    "-x",
    "c",
    "-w",
    "-fPIE",
    "-fsigned-char",
    "-fno-math-errno",
    "-fno-strict-aliasing",
    "-DKZ_WITHOUT_BUILTINS",
  ];
  await llvm.run(
    "clang",
    [...flags, runsOnHost ? "-O2" : "-O0", "-I", ampRuntimeFolder, "-c", "-o", object, "-"],
    text.join("\n"),
  );
}
