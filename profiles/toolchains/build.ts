/** Builds a program, for measuring. */
import { cachedBuild } from "../build-cache.ts";
import { compilerVersion } from "../compiler-version.ts";
import type { Target } from "../devices.ts";
import { kenazExecutable } from "../kenaz-executable.ts";
import type { Subject } from "../subject.ts";
import type { Executable } from "../trial.ts";

export async function buildWith(
  subject: Subject,
  target: Target,
  scratch: string,
  signal?: AbortSignal,
): Promise<Executable> {
  const started = performance.now();
  const program = await cachedBuild(subject.sources, target.backend, scratch, signal);
  const compileUs = subject.checkUs + 1000 * (performance.now() - started);
  const compiler = { toolchain: "kenaz", compilerVersion: compilerVersion() };
  return kenazExecutable(program, { subject, target, scratch, compiler, compileUs });
}
