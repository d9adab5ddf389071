/** The flags that say how a program's server is built and started. */
import type { RunnerOptions } from "../compiler/driver/test-server.ts";
import type { Backend } from "../compiler/program-map.ts";

export interface ServerFlags {
  readonly backend: Backend;
  readonly futhark?: string;
  readonly passOption?: string[];
  readonly passCompilerOption?: string[];
}

export function serverOptions({ backend, futhark, passOption, passCompilerOption }: ServerFlags): RunnerOptions {
  const command = futhark ? [futhark] : [process.execPath, ...process.execArgv, process.argv[1]];
  const compiler = futhark || passCompilerOption ? { command, options: passCompilerOption ?? [] } : undefined;
  return { backend, compiler, passOptions: passOption };
}
