/** Runs a program with several compilers or back ends, and says how they disagree. */
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeFolder } from "../../compiler/driver/folders.ts";
import type { SourceText } from "../../compiler/driver/sources.ts";
import type { Backend } from "../../compiler/program-map.ts";
import { findDifference } from "../../compiler/testing/compare-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import type { DataValue } from "../../compiler/testing/values.ts";
import { cudaEnvironment } from "../toolchains/cuda-host.ts";
import { type Invocation, parseCommand } from "../toolchains/toolchain.ts";

export interface Side {
  readonly name: string;
  /** A toolchain's. */
  readonly command: string;
  readonly backend: Backend | "interpreter";
}

/** An error is the program's own, such as an index out of bounds. */
type Outcome =
  | { readonly kind: "values"; readonly values: readonly DataValue[] }
  | { readonly kind: "error" | "crash" | "refusal" | "timeout"; readonly message: string };

export interface Fault {
  /** Stays the same while the program shrinks. */
  readonly signature: string;
  readonly description: string;
}

export interface Trial {
  readonly sides: readonly Side[];
  readonly entry: string;
  readonly input: Uint8Array;
  readonly scratch: string;
  readonly patienceMs: number;
  readonly signal?: AbortSignal;
}

function execute(
  [program, ...args]: readonly string[],
  { variables }: Invocation,
  input: Uint8Array | undefined,
  trial: Trial,
) {
  const options = {
    env: { ...process.env, ...variables },
    timeout: trial.patienceMs,
    signal: trial.signal,
    maxBuffer: 2 ** 30,
  };
  return new Promise<Buffer | Outcome>((resolve) => {
    const child = execFile(
      program,
      args,
      { ...options, encoding: "buffer", killSignal: "SIGKILL" },
      (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        const said = String(stderr).trim();
        const isCrash =
          error.signal || /internal (compiler )?error|compiler failed|known compiler limitation/i.test(said);
        const kind = error.killed ? "timeout" : isCrash ? "crash" : input ? "error" : "refusal";
        resolve({
          kind,
          message: error.signal ?? (said.split("\n").slice(0, 2).join(" ").slice(0, 200) || error.message),
        });
      },
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}

async function outcomeOf({ command, backend }: Side, path: string, executable: string, trial: Trial): Promise<Outcome> {
  const own = parseCommand(command);
  const isForeign = backend === "cuda" && !("ELECTRON_RUN_AS_NODE" in own.variables);
  const invocation = {
    ...own,
    variables: { ...own.variables, ...(isForeign && cudaEnvironment(process.env, trial.scratch)) },
  };
  const { program, flags } = invocation;
  const isBuilt = backend !== "interpreter";
  const built =
    isBuilt &&
    (await execute([...program, backend, ...flags, "-w", path, "-o", executable], invocation, undefined, trial));
  if (built && "kind" in built) return built;
  const words = isBuilt ? [executable, "-b"] : [...program, "run", "-w", path];
  const output = await execute([...words, "-e", trial.entry], invocation, trial.input, trial);
  try {
    return "kind" in output ? output : { kind: "values", values: readValues(output) };
  } catch {
    return { kind: "crash", message: "it printed something other than values" };
  }
}

const verbs = { error: "fails", crash: "crashes", refusal: "refuses the program", timeout: "does not finish" };

/** `sources` has the main file first. */
export async function faultOf(sources: readonly SourceText[], trial: Trial): Promise<Fault | undefined> {
  const { sides, scratch } = trial;
  for (const { path, text } of sources) {
    makeFolder(dirname(join(scratch, path)));
    writeFileSync(join(scratch, path), text);
  }
  const outcomes = await Promise.all(
    sides.map((side, at) => outcomeOf(side, join(scratch, sources[0].path), join(scratch, `program${at}`), trial)),
  );
  trial.signal?.throwIfAborted();
  const told = (at: number) => {
    const outcome = outcomes[at];
    return `${sides[at].name} ${outcome.kind === "values" ? "gives a result" : `${verbs[outcome.kind]} (${outcome.message})`}`;
  };
  const crashed = outcomes.findIndex(({ kind }) => kind === "crash");
  if (crashed >= 0) return { signature: `${crashed} crash`, description: told(crashed) };
  const [first] = outcomes;
  for (const [at, other] of outcomes.entries()) {
    const signature = `${first.kind} ${at} ${other.kind}`;
    if (first.kind !== other.kind) return { signature, description: `${told(0)}, but ${told(at)}` };
    const difference = first.kind === "values" && other.kind === "values" && findDifference(other.values, first.values);
    if (difference) return { signature, description: `with ${sides[at].name} ${difference} as with ${sides[0].name}` };
  }
  return undefined;
}
