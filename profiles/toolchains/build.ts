/** Builds a program for measuring, with any toolchain. */
import { flagsOf } from "../../compiler/pass-choice.ts";
import { cachedBuild } from "../build-cache.ts";
import { compilerVersion } from "../compiler-version.ts";
import { RunError } from "../failure.ts";
import { kenazExecutable, type Provenance } from "../kenaz-executable.ts";
import type { Executable } from "../trial.ts";
import type { Definition } from "./registry.ts";

export interface BuildRequest extends Pick<Provenance, "subject" | "target" | "scratch"> {
  readonly signal?: AbortSignal;
}

/** This Kenaz compiles on the calling thread. */
export async function buildWith(toolchain: Definition, request: BuildRequest): Promise<Executable> {
  if (request.subject.written) return request.subject.written.build(toolchain, request);
  if (toolchain.origin !== "built in" && (request.subject.kernels ?? request.subject.passes) !== undefined) {
    throw new RunError("input", `Edited kernels or passes cannot be run with the toolchain ${toolchain.name}.`);
  }
  if (toolchain.origin !== "built in") return (await import("./command-build.ts")).buildByCommand(toolchain, request);
  const { subject, target, scratch, signal } = request;
  const started = performance.now();
  let program = await cachedBuild(subject.sources, target.backend, scratch, signal, {
    only: subject.entry.name,
    passes: subject.passes,
    machine: target.machine,
  });
  if (subject.kernels !== undefined) {
    const { withEditedKernels } = await import("../code/edits.ts");
    program = await withEditedKernels(program, target, subject.kernels, scratch, signal);
  }
  const compileUs = subject.checkUs + 1000 * (performance.now() - started);
  const compiler = {
    toolchain: [toolchain.name, ...flagsOf(subject.passes)].join(" "),
    compilerVersion: compilerVersion(),
  };
  return kenazExecutable(program, { subject, target, scratch, compiler, compileUs });
}
