/** The ways in which `kenaz test` runs an entry point. */
import { dirname } from "node:path";
import { BuildError } from "../build-error.ts";
import type { CheckedProgram } from "../check.ts";
import { compileProgram, type Compiled } from "../compile.ts";
import { copy } from "../interpreter/arrays.ts";
import { Interpreter, RunFailure, toData, type TypedValue } from "../interpreter/interpreter.ts";
import type { Backend, EntryPoint } from "../program-map.ts";
import { requireNoErrors } from "../syntax/diagnostics.ts";
import { leavesAsData } from "../testing/leaves.ts";
import { scriptEntry } from "../testing/scripts.ts";
import type { TestInput } from "../testing/test-blocks.ts";
import type { DataValue } from "../testing/values.ts";
import { verifyPass } from "../verify-pass.ts";
import { type Server, ServerFailure } from "./server.ts";
import { checkFile, type CheckedSources } from "./sources.ts";
import { bytesOf, inputValues, loadInput, loadValues, textOf } from "./test-inputs.ts";
import { type RunnerOptions, startServer } from "./test-server.ts";
import { tooSlow, withinTime } from "./time-limit.ts";

/** A `failure` is one that the program reports. Any other way to go wrong, such as a crash, is a `BuildError`. */
export type RunResult = { readonly values: readonly DataValue[] } | { readonly failure: string };

/** As an executable does, it leaves out opaque results. */
export interface Runner {
  run(entry: EntryPoint, input: TestInput): RunResult | Promise<RunResult>;
  /** Gives a property its candidate. */
  apply(entry: EntryPoint, candidate: TypedValue): RunResult | Promise<RunResult>;
  close(): void | Promise<void>;
}

export function valuesOf(result: RunResult): readonly DataValue[] {
  if ("failure" in result) throw new BuildError(result.failure);
  return result.values;
}

export const compileVerified = (checked: CheckedProgram, backend: Backend): Compiled =>
  compileProgram(checked, backend, { observe: verifyPass });

function interpreted(seconds: number | undefined, work: () => TypedValue[]): RunResult {
  try {
    return { values: withinTime(seconds, work).flatMap((result) => toData(result) ?? []) };
  } catch (error) {
    if (error instanceof RunFailure) return { failure: `Error: ${error.message}` };
    throw error;
  }
}

export function interpretedRunner({ entryPoints, entryDefinitions }: CheckedProgram, seconds?: number) {
  const interpreter = new Interpreter();
  return (name: string, inputs: readonly DataValue[]): RunResult => {
    const at = entryPoints.findIndex((entry) => entry.name === name);
    const isExternal = (_: TypedValue, position: number) => entryPoints[at].results[position].element;
    return interpreted(seconds, () =>
      interpreter.run(entryDefinitions[at], entryPoints[at], inputs).filter(isExternal),
    );
  };
}

export function interpreterOf(checked: CheckedSources, seconds?: number): Runner {
  const [{ path, text }] = checked.sources;
  const [folder, call, interpreter] = [dirname(path), interpretedRunner(checked, seconds), new Interpreter()];

  function runScript(entry: EntryPoint, script: string): RunResult {
    const made = scriptEntry("test_script", script, entry, (file) => bytesOf({ kind: "file", path: file }, folder));
    const texts = Object.fromEntries(checked.sources.map((source) => [source.path, source.text]));
    const extended = checkFile(path, { ...texts, [path]: text + made.source });
    requireNoErrors(extended.diagnostics);
    const result = interpretedRunner(extended, seconds)(made.name, made.arguments);
    return made.callsEntry ? result : call(entry.name, valuesOf(result));
  }
  return {
    run: (entry, input) =>
      input.kind === "script"
        ? runScript(entry, textOf(input.script, folder))
        : call(entry.name, inputValues(input, folder, entry.parameters)),
    apply({ name }, { value }) {
      const definition = checked.entryDefinitions.find(({ variable }) => variable.name === name)!;
      return interpreted(seconds, () => [interpreter.call(definition, [copy(value)])]);
    },
    close() {},
  };
}

/** One process serves all cases, and another takes over if it crashes or is stopped. */
export class ServerRunner implements Runner {
  readonly #path: string;
  readonly #executable: string;
  readonly #options: RunnerOptions;
  #server: Server | undefined;
  #stopper = new AbortController();

  constructor(path: string, executable: string, options: RunnerOptions) {
    this.#path = path;
    this.#executable = executable;
    this.#options = options;
  }

  run(entry: EntryPoint, input: TestInput): Promise<RunResult> {
    return this.#call(entry, (server) => loadInput(server, entry.name, input, dirname(this.#path)));
  }

  apply(entry: EntryPoint, candidate: TypedValue): Promise<RunResult> {
    return this.#call(entry, (server) => loadValues(server, entry.name, leavesAsData(candidate)));
  }

  async close(): Promise<void> {
    await this.#server?.close();
  }

  async #call(entry: EntryPoint, load: (server: Server) => Promise<string[]>): Promise<RunResult> {
    const { timeoutSeconds: seconds, signal: outer } = this.#options;
    const isRunning = this.#server?.isAlive;
    if (!isRunning) this.#stopper = new AbortController();
    const timer = seconds ? setTimeout(() => this.#stopper.abort(tooSlow(seconds)), 1000 * seconds) : undefined;
    try {
      const signal = AbortSignal.any([this.#stopper.signal, ...(outer ? [outer] : [])]);
      const server = isRunning
        ? this.#server!
        : (this.#server = await startServer(this.#path, this.#executable, { ...this.#options, signal }));
      return await callOn(server, entry, await load(server));
    } finally {
      clearTimeout(timer);
    }
  }
}

async function callOn(server: Server, { name, results }: EntryPoint, inputs: readonly string[]): Promise<RunResult> {
  const made = [...inputs];
  try {
    const { variables } = await server.call(name, inputs);
    made.push(...variables);
    const external = [...results.keys()].filter((at) => results[at].element);
    if (external.length === 0) return { values: [] };
    if (external.length === results.length) return { values: await server.get(...variables) };
    const part = async (at: number) =>
      variables.length > 1 ? variables[at] : server.make("project", [variables[0], at]);
    const parts = await Promise.all(external.map(part));
    made.push(...parts);
    return { values: await server.get(...parts) };
  } catch (error) {
    if (error instanceof ServerFailure) return { failure: error.message };
    throw error;
  } finally {
    if (server.isAlive) await server.free(...made);
  }
}
