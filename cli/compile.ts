/** `kenaz c`, `kenaz opencl` and `kenaz cuda`. */
import { join, parse } from "node:path";
import { buildExecutable } from "../compiler/driver/build.ts";
import type { Backend } from "../compiler/program-map.ts";
import { check, type CheckOptions } from "./check.ts";

export interface CompileOptions extends CheckOptions {
  readonly o?: string;
}

export async function compile(path: string, backend: Backend, options: CompileOptions): Promise<void> {
  check(path, options);
  const { dir, name } = parse(path);
  await buildExecutable({ path, backend, output: options.o ?? join(dir, name) });
}
