/** A C++ AMP program, which `amp/` compiles and which records its own events. */
import { dirname, join, resolve } from "node:path";
import { buildAmp, checkAmp, type CheckOptions } from "../../amp/build.ts";
import { usualClang } from "../../amp/llvm.ts";
import { isCpu } from "../../compiler/program-map.ts";
import type { Diagnostic } from "../../compiler/syntax/diagnostics.ts";
import { ampEnvironment, ampExecutable } from "../amp.ts";
import type { BuildRequest } from "../toolchains/build.ts";
import type { Definition } from "../toolchains/registry.ts";
import { choiceOf, compilerOf } from "./compilers.ts";
import type { Reading } from "./reading.ts";
import { commandOf } from "./whole-program.ts";
import type { Built } from "./written.ts";

/** A macro's value goes where the source defines it, since one such as N would upset the headers if it came first. */
function sourcesOf({ path, form: { macros = {} }, translation }: Reading, given: readonly string[]): CheckOptions {
  const undefinedYet = new Set(Object.keys(macros));
  const redefined = (text: string) =>
    text.replace(/^([ \t]*#[ \t]*define[ \t]+(\w+))[ \t]+[^\\\r\n]*$/gm, (line, start: string, name: string) => {
      undefinedYet.delete(name);
      return Object.hasOwn(macros, name) ? `${start} ${macros[name]}` : line;
    });
  const overlay = Object.fromEntries(translation.sources.map(({ path, text }) => [path, redefined(text)]));
  const flags = given.map((flag) =>
    /^-[IL]./.test(flag) ? flag.slice(0, 2) + resolve(dirname(path), flag.slice(2)) : flag,
  );
  return {
    sources: [path],
    overlay,
    flags: [...[...undefinedYet].map((name) => `-D${name}=${macros[name]}`), ...flags],
  };
}

export const ampDiagnostics = (
  reading: Reading,
  flags: readonly string[],
  signal?: AbortSignal,
): Promise<readonly Diagnostic[]> => checkAmp({ ...sourcesOf(reading, flags), signal });

export async function buildAmpProgram(
  reading: Reading,
  toolchain: Definition,
  { target, scratch, signal }: BuildRequest,
): Promise<Built> {
  const started = performance.now();
  const { program, variables, flags } = await choiceOf(toolchain, reading, signal);
  const output = join(scratch, "program");
  // Which code an OpenCL driver takes is known only once it runs.
  const targets = isCpu(target.backend)
    ? (["cpu"] as const)
    : target.backend === "cuda"
      ? (["ptx"] as const)
      : undefined;
  const build = await buildAmp({ ...sourcesOf(reading, flags), output, targets, clang: program?.[0], signal });
  const compileUs = 1000 * (performance.now() - started);
  const { version } = await compilerOf({ program: program ?? [usualClang], variables, flags }, reading, signal);
  const command = { ...commandOf(reading, output), env: variables };
  const facts = {
    origin: "compiled",
    path: reading.path,
    entry: "main",
    toolchain: toolchain.name,
    compilerVersion: [version, ...flags].join(" "),
  } as const;
  const executable = ampExecutable(build, { command, target, facts });
  return {
    time: (sitting) => executable.time(sitting),
    async profile(...given) {
      const { run, ...rest } = await executable.profile(...given);
      return { ...rest, sources: reading.sources, run: { ...run, overheads: { ...run.overheads, compileUs } } };
    },
    once: () => ({ ...command, env: { ...ampEnvironment(target), CLAMP_NOSPIR: "1" } }),
  };
}
