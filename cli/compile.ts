/** `kenaz c`, `kenaz opencl` and `kenaz cuda`. */
import { join, parse } from "node:path";
import { buildExecutable } from "../compiler/driver/build.ts";
import type { Backend } from "../compiler/program-map.ts";
import type { Diagnostic } from "../compiler/syntax/diagnostics.ts";
import { type CheckOptions, reportWarnings } from "./check.ts";
import type { PassFlags } from "./commands/passes.ts";
import { PassLog } from "./pass-log.ts";

export interface CompileOptions extends CheckOptions, PassFlags {
  readonly o?: string;
}

export async function compile(path: string, backend: Backend, options: CompileOptions): Promise<void> {
  const { dir, name } = parse(path);
  const onWarnings = (warnings: readonly Diagnostic[]) => reportWarnings(warnings, options);
  const [output, passes] = [options.o ?? join(dir, name), { order: options.passes, without: options.without }];
  const log = options.verbose ? new PassLog(path, options.verboseFile) : undefined;
  try {
    const { timings } = await buildExecutable({ path, backend, output, passes, observe: log?.observe, onWarnings });
    log?.conclude(timings.linkMs);
  } catch (error) {
    log?.explain(error);
    throw error;
  }
}
