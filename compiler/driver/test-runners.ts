/** The ways in which `kenaz test` runs an entry point. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import type { CheckedProgram } from "../check.ts";
import { compileProgram, type Compiled } from "../compile.ts";
import { Interpreter, RunFailure, toData } from "../interpreter/interpreter.ts";
import type { Backend } from "../program-map.ts";
import { readValues } from "../testing/read-values.ts";
import { encodeValues, type DataValue } from "../testing/values.ts";
import { verifyPass } from "../verify-pass.ts";
import { BuildError } from "./c-compiler.ts";
import { linkExecutable, withDeviceHeaders } from "./link.ts";

/** A `failure` is one that the program reports. Any other way to go wrong, such as a crash, is a `BuildError`. */
export type RunResult = { readonly values: readonly DataValue[] } | { readonly failure: string };

export type Runner = (entry: string, inputs: readonly DataValue[]) => RunResult | Promise<RunResult>;

export interface RunnerOptions {
  readonly backend: Backend;
  /** The command and options of a compiler to use in place of this process's. */
  readonly compiler?: { readonly command: readonly string[]; readonly options: readonly string[] };
  /** A command that is given the executable and its options. */
  readonly runner?: string;
  readonly passOptions?: readonly string[];
  /** What follows the program's name in those of its tuning file and its kernel cache. */
  readonly tuning?: string;
  readonly cacheExtension?: string;
  readonly timeoutSeconds?: number;
  /** Kills the executable. */
  readonly signal?: AbortSignal;
}

export const compileVerified = (checked: CheckedProgram, backend: Backend): Compiled =>
  compileProgram(checked, backend, { observe: verifyPass });

/** Stops synchronous work that takes too long. */
export function withinTime<Result>(seconds: number | undefined, work: () => Result): Result {
  try {
    return seconds ? (runInNewContext("work()", { work }, { timeout: 1000 * seconds }) as Result) : work();
  } catch (error) {
    const isLate = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw isLate ? tooSlow(seconds) : error;
  }
}

const tooSlow = (seconds?: number) => new BuildError(`it took more than ${seconds} s`);

/** As an executable does, it leaves out opaque results. */
export function interpretedRunner({ entryPoints, entryDefinitions }: CheckedProgram, seconds?: number): Runner {
  const interpreter = new Interpreter();
  return (name, inputs) => {
    const at = entryPoints.findIndex((entry) => entry.name === name);
    try {
      const results = withinTime(seconds, () => interpreter.run(entryDefinitions[at], entryPoints[at], inputs));
      const external = results.filter((_, position) => entryPoints[at].results[position].element);
      return { values: external.flatMap((result) => toData(result) ?? []) };
    } catch (error) {
      if (error instanceof RunFailure) return { failure: `Error: ${error.message}` };
      throw error;
    }
  };
}

/** Builds an executable in `folder`. */
export async function compiledRunner(
  path: string,
  checked: CheckedProgram,
  folder: string,
  options: RunnerOptions,
): Promise<Runner> {
  const { backend, compiler, runner, tuning, cacheExtension, timeoutSeconds } = options;
  const output = join(folder, backend);
  if (compiler) {
    const { failure } = await execute([...compiler.command, backend, path, "-o", output, ...compiler.options]);
    if (failure !== undefined) throw new BuildError(failure);
  } else {
    const { hostCode, deviceCode } = compileVerified(checked, backend);
    await linkExecutable({
      backend,
      hostCode,
      deviceCode: deviceCode && withDeviceHeaders(deviceCode, backend),
      output,
    });
  }
  const command = runner ? [runner, output] : [output];
  const flags = [
    ...(tuning && existsSync(`${path}.${tuning}`) ? ["--tuning", `${path}.${tuning}`] : []),
    ...(cacheExtension ? ["--cache-file", `${path}.${cacheExtension}`] : []),
    ...(options.passOptions ?? []),
  ];
  return async (entry, inputs) => {
    const run = await execute(
      [...command, ...flags, "-b", "-e", entry],
      encodeValues(inputs),
      timeoutSeconds,
      options.signal,
    );
    return run.failure === undefined ? { values: readValues(run.output) } : { failure: run.failure };
  };
}

function execute([program, ...args]: readonly string[], input?: Uint8Array, seconds = 0, signal?: AbortSignal) {
  return new Promise<{ output: Buffer; failure?: string }>((resolve, reject) => {
    const options = {
      encoding: "buffer",
      maxBuffer: Infinity,
      timeout: 1000 * seconds,
      signal,
      killSignal: "SIGKILL",
    } as const;
    const child = execFile(program, args, options, (error, output, messages) => {
      const text = messages.toString().trim();
      if (!error || error.code === 1) return resolve({ output, failure: error ? text : undefined });
      if (typeof error.code === "string") return reject(new BuildError(`cannot run ${program}: ${error.code}`));
      if (error.killed) return reject(tooSlow(seconds));
      reject(new BuildError(`it ended with ${error.signal ?? `status ${error.code}`}\n${text}`.trim()));
    });
    // A program that fails need not read its input.
    child.stdin?.on("error", () => {}).end(input);
  });
}
