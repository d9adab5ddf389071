/** Builds and starts a program's server. */
import { execFile } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { BuildError } from "../build-error.ts";
import type { CheckedProgram } from "../check.ts";
import { compileProgram } from "../compile.ts";
import type { Backend } from "../program-map.ts";
import { requireNoErrors } from "../syntax/diagnostics.ts";
import { verifyPass } from "../verify-pass.ts";
import { withEntryPoints } from "./entry-points.ts";
import { linkExecutable, withDeviceHeaders } from "./link.ts";
import { cannotRun, done, Server, type ServerOptions } from "./server.ts";
import { checkFile } from "./sources.ts";
import { chosenSwitches } from "./switches.ts";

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
  /** Kills the compiler and the executable. */
  readonly signal?: AbortSignal;
}

export interface ServerSource {
  /** Saves checking the file again. */
  readonly checked?: CheckedProgram;
  /** Functions to make entry points. */
  readonly entryPoints?: readonly string[];
  /** Whether to verify the IR after every pass. */
  readonly verifies?: boolean;
}

export async function buildServer(path: string, output: string, options: RunnerOptions, source: ServerSource = {}) {
  const { backend, compiler, signal } = options;
  const { entryPoints = [], verifies } = source;
  if (compiler) {
    const flags = [...entryPoints.map((name) => `--entry-point=${name}`), ...compiler.options];
    return void (await runOtherCompiler(
      [...compiler.command, backend, "--server", path, "-o", output, ...flags],
      signal,
    ));
  }
  const checked = source.checked ?? checkFile(path);
  requireNoErrors(checked.diagnostics);
  const settings = {
    product: "server",
    switches: chosenSwitches(),
    observe: verifies ? verifyPass : undefined,
  } as const;
  const { hostCode, deviceCode: kernels } = compileProgram(withEntryPoints(checked, entryPoints), backend, settings);
  const deviceCode = kernels && withDeviceHeaders(kernels, backend);
  await linkExecutable({ backend, hostCode, deviceCode, output, isServer: true, signal });
}

function runOtherCompiler([program, ...args]: readonly string[], signal?: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { signal, maxBuffer: Infinity }, (error, output, messages) => {
      if (!error) resolve(output);
      else if (signal?.aborted) reject(signal.reason as Error);
      else reject(messages.trim() ? new BuildError(messages.trim()) : cannotRun(program, error.code ?? error.signal));
    });
  });
}

/** An ordinary executable would wait for its arguments, and this process for its greeting, for ever. */
function requireServer(executable: string): void {
  if (!statSync(executable, { throwIfNoEntry: false })?.isFile()) return;
  const bytes = readFileSync(executable);
  if (bytes.toString("latin1", 0, 4) === "\x7fELF" && !bytes.includes(done))
    throw new BuildError(`${executable} is not a server. Build it with --server.`);
}

/** Another compiler is asked for its version, as a server ends if it is sent a command that it lacks. */
export async function startServer(path: string, executable: string, options: RunnerOptions & ServerOptions) {
  requireServer(executable);
  const version = options.compiler && (await runOtherCompiler([...options.compiler.command, "--version"]));
  const unpacksTuples = /^Futhark 0\.(1?\d|2[0-5])\./.test(version ?? "");
  return Server.start(serverCommand(path, executable, options), { ...options, unpacksTuples });
}

function serverCommand(path: string, executable: string, options: RunnerOptions): string[] {
  const { runner, tuning, cacheExtension, passOptions = [] } = options;
  return [
    ...(runner ? [runner, executable] : [resolve(executable)]),
    ...(tuning && existsSync(`${path}.${tuning}`) ? ["--tuning", `${path}.${tuning}`] : []),
    ...(cacheExtension ? ["--cache-file", `${path}.${cacheExtension}`] : []),
    ...passOptions,
  ];
}
