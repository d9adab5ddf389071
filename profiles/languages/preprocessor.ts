/** A translation's tokens and macros, by the C compiler's preprocessor. No library's header is read. */
import { spawnSync } from "node:child_process";
import { compilerCommand } from "../../compiler/driver/c-compiler.ts";
import { unquotedPath } from "../code/written-lines.ts";
import { RunError } from "../failure.ts";
import type { WrittenLanguage } from "../language-text.ts";

export interface Token {
  readonly text: string;
  readonly file: string;
  readonly line: number;
}

export interface Preprocessed {
  readonly tokens: readonly Token[];
  /** Those without parameters that the program defines, as they stand at its end. */
  readonly macros: ReadonlyMap<string, string>;
}

const cpp = "__cplusplus=201703L";
const predefined: Readonly<Record<WrittenLanguage, readonly string[]>> = {
  opencl: ["__OPENCL_VERSION__=120", "__OPENCL_C_VERSION__=120", "CL_VERSION_1_2=120", "cl_khr_fp64"],
  cuda: ["__CUDACC__", "__NVCC__", cpp],
  c: [],
  "c++": [cpp],
  amp: [cpp],
};

const token = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|[\p{L}_$][\p{L}\d_$]*|::|[-+*/|&^<>=!]=|\+\+|--|\S/gu;

export function preprocess(text: string, language: WrittenLanguage, flags: readonly string[]): Preprocessed {
  const defined = [...predefined[language].map((macro) => `-D${macro}`), ...flags.filter((it) => /^-[DU]./.test(it))];
  const [program, ...args] = compilerCommand(["-E", "-dD", "-undef", "-nostdinc", "-w", "-xc", ...defined, "-"]);
  const input = text.replace(/^[ \t]*#[ \t]*include\b.*?(?=\/\*|$)/gm, "");
  // Its errors are left for the program's own compiler to report, and do not stop it.
  const { stdout, error } = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 2 ** 26, timeout: 10_000 });
  if (error) throw new RunError("tool", `The C compiler "${program}" cannot read the program: ${error.message}.`);

  const tokens: Token[] = [];
  const macros = new Map<string, string>();
  let [file, line] = ["", 0];
  for (const row of stdout.split("\n")) {
    const [, number, name] = /^# (\d+) "(.*)"/.exec(row) ?? [];
    const [, macro, value] = /^#define (\w+) (.*)/.exec(row) ?? [];
    if (number) [file, line] = [unquotedPath(name), +number - 1];
    else if (macro && !/^(__|cl_|CL_|KZ_)/.test(macro)) macros.set(macro, value.trim());
    else if (!row.startsWith("#")) for (const [text] of row.matchAll(token)) tokens.push({ text, file, line });
    line++;
  }
  return { tokens, macros };
}
