/** `kenaz c`, `kenaz multicore`, `kenaz opencl` and `kenaz cuda`. */
import { writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { buildExecutable } from "../compiler/driver/build.ts";
import { generatedBy } from "../compiler/driver/generated.ts";
import type { Backend } from "../compiler/program-map.ts";
import type { Diagnostic } from "../compiler/syntax/diagnostics.ts";
import { compilerVersion } from "../profiles/compiler-version.ts";
import { type CheckOptions, reportWarnings } from "./check.ts";
import type { PassFlags } from "./commands/passes.ts";
import { watchingPasses } from "./pass-log.ts";
import { warn } from "./report.ts";

export interface CompileOptions extends CheckOptions, PassFlags {
  readonly o?: string;
  readonly map?: string;
  readonly library?: true;
  readonly server?: true;
  readonly capture?: string[];
  readonly safe?: true;
  readonly entryPoint?: string[];
}

export async function compile(path: string, backend: Backend, options: CompileOptions): Promise<void> {
  const { dir, name } = parse(path);
  const onWarnings = (warnings: readonly Diagnostic[]) => reportWarnings(warnings, options);
  const [output, passes] = [options.o ?? join(dir, name), { order: options.passes, without: options.without }];
  await watchingPasses(path, options, async (observe) => {
    const countsCosts = options.map !== undefined;
    const build = await buildExecutable({
      path,
      backend,
      output,
      passes,
      countsCosts,
      product: options.library ? "library" : options.server ? "server" : "executable",
      captures: options.capture,
      isSafe: options.safe,
      entryPoints: options.entryPoint,
      observe,
      onWarnings,
    });
    const isMade = (name: string) => build.map.captures?.some((label) => `${label}.`.startsWith(`${name}.`));
    for (const name of options.capture ?? [])
      if (!isMade(name))
        warn(
          `${name} is not captured: no such binding is reached, or it is in a loop or branch within a parallel operation.`,
        );
    if (options.map)
      writeFileSync(options.map, JSON.stringify({ ...generatedBy(build), compilerVersion: compilerVersion() }));
    return build.timings;
  });
}
