/** Builds and starts a program's server, and gives it the inputs of test cases. */
import { execFile } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { BuildError } from "../build-error.ts";
import type { CheckedProgram } from "../check.ts";
import { compileProgram } from "../compile.ts";
import type { Backend } from "../program-map.ts";
import { namesUsedBy, parseScript } from "../script/parse.ts";
import { requireNoErrors } from "../syntax/diagnostics.ts";
import { decodeHeader, headerBytes, mostDimensions } from "../testing/binary-values.ts";
import { parseShapes, randomValues } from "../testing/random-values.ts";
import { type ReadOptions, readValues } from "../testing/read-values.ts";
import type { TestCase, TestInput, TestValues } from "../testing/test-blocks.ts";
import { type DataValue, typeName } from "../testing/values.ts";
import { verifyPass } from "../verify-pass.ts";
import { withEntryPoints } from "./entry-points.ts";
import { linkExecutable, withDeviceHeaders } from "./link.ts";
import { builtinsIn, readDataFile } from "./scripting/builtins.ts";
import { elementOf, Evaluator } from "./scripting/evaluator.ts";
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

/** What the script that makes a case's input may call. A script that cannot be read fails when its case runs. */
export function namesInScript({ input }: TestCase, path: string): string[] {
  try {
    return input.kind === "script" ? namesUsedBy(parseScript(textOf(input.script, dirname(path)))) : [];
  } catch {
    return [];
  }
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

/** `folder` is the program's. */
export const bytesOf = (values: TestValues, folder: string): Uint8Array =>
  values.kind === "values" ? Buffer.from(values.text) : readDataFile(resolve(folder, values.path));

export const textOf = (values: TestValues, folder: string): string => new TextDecoder().decode(bytesOf(values, folder));

export type DataInput = Exclude<TestInput, { kind: "script" }>;

export function inputValues(input: DataInput, folder: string, elements: ReadOptions["elements"]): DataValue[] {
  const bytes =
    input.kind === "random" ? Buffer.concat([...randomValues(parseShapes(input.shapes), 1)]) : bytesOf(input, folder);
  return readValues(bytes, { elements, wraps: true });
}

function startsWithBinaryValue(path: string): boolean {
  const [file, start] = [openSync(path, "r"), Buffer.alloc(headerBytes(mostDimensions))];
  try {
    return decodeHeader(start.subarray(0, readSync(file, start))) !== undefined;
  } finally {
    closeSync(file);
  }
}

/** Values for the entry point's parameters. An opaque one takes as many as it has leaves. */
export async function loadValues(server: Server, entry: string, values: readonly DataValue[]): Promise<string[]> {
  const [types, given] = [(await server.inputs(entry)).map(({ type }) => type), values.map(typeName)];
  if (types.every(elementOf) && types.join() !== given.join())
    throw new BuildError(
      `${entry} takes ${types.join(" ") || "nothing"}, but the input is ${given.join(" ") || "empty"}`,
    );
  return server.put(values, types);
}

/** A variable for each of the entry point's parameters, for the caller to free. */
export async function loadInput(server: Server, entry: string, input: TestInput, folder: string): Promise<string[]> {
  const types = (await server.inputs(entry)).map(({ type }) => type);
  if (input.kind === "script") return loadScript(server, entry, textOf(input.script, folder), folder);
  const path = input.kind === "file" ? resolve(folder, input.path) : undefined;
  if (path && startsWithBinaryValue(path)) return server.restore(path, types);
  const elements = types.every(elementOf) ? types.map((type) => ({ element: elementOf(type) })) : [];
  return loadValues(server, entry, inputValues(input, folder, elements));
}

/** The same variable may stand for several parameters that are not consumed. */
async function loadScript(server: Server, entry: string, text: string, folder: string): Promise<string[]> {
  const evaluator = new Evaluator(server, builtinsIn(folder).forReading);
  let variables: string[] = [];
  try {
    return (variables = await evaluator.argumentsFor(entry, [await evaluator.evaluate(parseScript(text))]));
  } finally {
    await evaluator.freeAllBut(...variables);
  }
}
