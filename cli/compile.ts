/** `kenaz c`, `kenaz opencl` and `kenaz cuda`. */
import { join, parse } from "node:path";
import { buildExecutable } from "../compiler/driver/build.ts";
import type { Backend } from "../compiler/program-map.ts";
import type { Diagnostic } from "../compiler/syntax/diagnostics.ts";
import { type CheckOptions, reportWarnings } from "./check.ts";

export interface CompileOptions extends CheckOptions {
  readonly o?: string;
}

export async function compile(path: string, backend: Backend, options: CompileOptions): Promise<void> {
  const { dir, name } = parse(path);
  const onWarnings = (warnings: readonly Diagnostic[]) => reportWarnings(warnings, options);
  await buildExecutable({ path, backend, output: options.o ?? join(dir, name), onWarnings });
}
