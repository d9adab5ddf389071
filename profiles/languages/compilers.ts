/** The compilers of CUDA, C and C++: which to use, with what flags, and running one. */
import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { join } from "shlex";
import { compilerCommand } from "../../compiler/driver/c-compiler.ts";
import { loadAddon } from "../../native/addon.ts";
import { findTool } from "../external-tools.ts";
import { RunError } from "../failure.ts";
import { canCompile, languageNames } from "../language-text.ts";
import type { Definition } from "../toolchains/registry.ts";
import { parseCommand, versionOf } from "../toolchains/toolchain.ts";
import { describeEnding, runCommand } from "../trace/command.ts";
import { requireTrust } from "../trust.ts";
import { compilerError } from "./compiler-messages.ts";
import type { Reading } from "./reading.ts";

/** What a toolchain changes. */
export interface Choice {
  /** Absent if it is the usual one for the language. */
  readonly program?: readonly string[];
  readonly variables: Readonly<Record<string, string>>;
  /** The form's, and then the toolchain's. */
  readonly flags: readonly string[];
}

export async function choiceOf(
  { name, command, origin }: Definition,
  reading: Reading,
  signal?: AbortSignal,
): Promise<Choice> {
  if (origin === "built in") return { variables: {}, flags: reading.flags };
  const invocation = parseCommand(command);
  const version = await versionOf(invocation, signal);
  if (!canCompile(version, reading.language))
    throw new RunError(
      "input",
      `The toolchain ${name} is ${version}, which cannot compile ${languageNames[reading.language]}.`,
    );
  const flags = [...reading.flags, ...invocation.flags];
  return {
    variables: invocation.variables,
    flags,
    ...(!version.startsWith("Kenaz") && { program: invocation.program }),
  };
}

/** Whole flags that cannot make a compiler run or write anything. nvcc passes them through a shell. */
const harmless = [
  /^-[DUIlL][\w=.,/+-]+$/,
  /^-(O[0-3sgz]?|Ofast|g[0-3]?|G|w|W[\w=-]+|cl-[\w=.-]+|pthread|f(no-)?(fast-math|unroll-loops|openmp))$/,
  /^--?((std|arch|march|mtune|maxrregcount|fmad|ftz|prec-div|prec-sqrt)=[\w+-]+|use_fast_math)$/,
];

export const isHarmless = (flag: string): boolean => harmless.some((pattern) => pattern.test(flag));

/** What the user has typed for this run needs no trust, unlike what came with the folder. */
export function requireTrustedForm({ path, form, saved, flags, language }: Reading): void {
  const isSaved = (field: "build" | "program" | "flags") => form[field] && form[field] === saved[field];
  if (form.build && (isSaved("build") || isSaved("program")))
    requireTrust(dirname(path), `the build command ${form.build}, and then ${form.program}`);
  if (language !== "opencl" && isSaved("flags") && !flags.every(isHarmless))
    requireTrust(dirname(path), `a compiler with the flags ${join(flags)}`);
}

export function usualCompiler({ language, backends }: Reading): string[] {
  if (backends.join() === "cuda") return [findTool("nvcc")];
  return language === "c" ? compilerCommand([]).slice(0, 1) : [process.env.CXX || "c++"];
}

export interface Compiler extends Required<Choice> {
  /** Such as `nvcc 13.0.88`. */
  readonly version: string;
}

export async function compilerOf(choice: Choice, reading: Reading, signal?: AbortSignal): Promise<Compiler> {
  const compiler = { ...choice, program: choice.program ?? usualCompiler(reading) };
  return { ...compiler, version: await versionOf(compiler, signal) };
}

/** Part of a build's key in the cache. If flags bring in files that may have changed, it is never the same twice. */
export const freshnessOf = ({ flags }: Choice): string =>
  flags.some((flag) => !isHarmless(flag) || /^-(I\/|L)/.test(flag)) ? randomUUID() : "";

/** Part of nvcc's keys: what `-arch=native` depends on. A home folder may be shared between machines. */
export async function nativeGpus(): Promise<unknown> {
  const names = (await loadAddon().sampleGpus()).map(({ name }) => name);
  return [names, process.env.CUDA_VISIBLE_DEVICES, process.env.CUDA_DEVICE_ORDER];
}

export const hasArchitecture = (flags: readonly string[]): boolean =>
  flags.some((flag) => /^(-arch|-gencode|--gpu-architecture|--generate-code)/.test(flag));

/** Runs in the program's folder, where relative paths in flags start. Rejects with the errors on their lines. */
export async function compile(
  { program: [program, ...own], variables }: Pick<Compiler, "program" | "variables">,
  args: readonly string[],
  { path, sources }: Reading,
  scratch: string,
  signal?: AbortSignal,
): Promise<string> {
  const env = { ...process.env, LANGUAGE: "C", ...variables };
  const ending = await runCommand(
    { program, args: [...own, ...args], cwd: dirname(path), env: variables },
    env,
    scratch,
    { signal },
  );
  signal?.throwIfAborted();
  const reason = describeEnding(ending);
  if (reason) throw compilerError(reason.replace("The program", "The build"), ending.output, sources, dirname(path));
  return ending.output;
}
