/** Compiles a program, measures it and stores the run. */
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { withScratchFolder } from "../compiler/driver/c-compiler.ts";
import { checkFile } from "../compiler/driver/sources.ts";
import type { EntryPoint } from "../compiler/program-map.ts";
import { isError, ProgramError } from "../compiler/syntax/diagnostics.ts";
import type { Measurement } from "../native/events.ts";
import { cachedBuild } from "./build-cache.ts";
import { captureProcess, storeRun } from "./capture.ts";
import { collectCode } from "./code-dumps.ts";
import { compilerVersion } from "./compiler-version.ts";
import { chooseTarget } from "./devices.ts";
import { cancellation, failureOf, RunError } from "./failure.ts";
import { hashFile, inputFile } from "./input-file.ts";
import { describeInput, offeredInputs } from "./inputs.ts";
import { defaultRepetitions, defaultTimingMs } from "./limits.ts";
import { previewResults } from "./result-preview.ts";
import type { Progress, RunOutcome, RunRequest } from "./run.ts";
import type { Recording, Store } from "./store.ts";

export interface RecordOptions {
  readonly store: Store;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

/** Compiles on the calling thread, which needs a large stack. Only a program that began to run is stored. */
export async function recordRun(request: RunRequest, options: RecordOptions): Promise<RunOutcome> {
  const { store, signal, onProgress = () => {} } = options;
  try {
    const recording = await withScratchFolder((scratch) => record(request, scratch, signal, onProgress));
    return storeRun(store, recording);
  } catch (error) {
    if (signal?.aborted) return { ok: false, failure: cancellation };
    const failure = failureOf(error);
    if (!failure) throw error;
    return { ok: false, failure };
  }
}

async function record(
  request: RunRequest,
  scratch: string,
  signal: AbortSignal | undefined,
  onProgress: (progress: Progress) => void,
): Promise<Recording> {
  const startedAt = new Date().toISOString();
  const path = resolve(request.path);

  onProgress({ stage: "compiling", message: "Compiling" });
  const checking = performance.now();
  const { diagnostics, entryPoints, sources } = checkFile(path, request.unsaved);
  if (diagnostics.some(isError)) throw new ProgramError(diagnostics.filter(isError));
  const checkMs = performance.now() - checking;
  const entry = chooseEntry(entryPoints, request.entry);
  const { backend, selector } = await chooseTarget(request);
  const building = performance.now();
  const program = await cachedBuild(sources, backend, scratch, signal);
  const compileUs = 1000 * (checkMs + performance.now() - building);

  onProgress({ stage: "preparing", message: "Preparing the input" });
  const offers = offeredInputs(path, sources[0].text, entry);
  const given = request.input ?? offers[0].input;
  const input = given.kind === "file" ? { ...given, path: resolve(given.path) } : given;
  const offer = offers.find((offered) => isDeepStrictEqual(offered.input, input));
  const prepared = await inputFile(input, join(scratch, "input"), signal);

  onProgress({ stage: "preparing", message: "Starting the program" });
  const outputFile = join(scratch, "output");
  const { repetitions, filter } = request;
  const { recording, exit, hasBegun } = await captureProcess({
    executable: program.executable,
    args: ["-b", "-e", entry.name, `--cache-file=${program.deviceCache}`, ...(selector ? ["-d", selector] : [])],
    stdin: { file: prepared.path },
    stdoutFile: outputFile,
    outputLimit: 2 ** 14,
    repetitions: plan(repetitions ?? defaultRepetitions),
    untracedBudgetMs: repetitions === undefined ? defaultTimingMs : undefined,
    ...{ map: program.map, filter, signal, onProgress },
    facts: {
      ...{ startedAt, origin: "compiled", path, entry: entry.name, backend },
      ...{ toolchain: "kenaz", compilerVersion: compilerVersion() },
      ...{
        input,
        inputLabel: offer?.label ?? describeInput(input),
        inputHash: prepared.hash,
        inputBytes: prepared.bytes,
      },
    },
  });
  const { failure, overheads } = recording.run;
  if (failure && !hasBegun) throw new RunError(failure.kind, failure.message, failure.place);

  onProgress({ stage: "storing", message: "Storing the run" });
  const results = !failure && { results: previewResults(outputFile), resultHash: (await hashFile(outputFile)).hash };
  const run = { ...recording.run, ...results, overheads: { ...overheads, compileUs } };
  return { ...recording, run, sources, code: collectCode(backend, program.hostCode, program.deviceCode, exit.dumps) };
}

/**
 * The warm-up is traced, since it alone finds the pool empty, and is where most programs that fail do so. The other
 * traced repetitions come last, so that they see the program as warm as the untraced ones do.
 */
const plan = (untraced: number): Measurement[] => [
  "timeline",
  ...Array<Measurement>(untraced).fill("untraced"),
  "synchronous",
  "timeline",
];

function chooseEntry(entryPoints: readonly EntryPoint[], wanted: string | undefined): EntryPoint {
  if (entryPoints.length === 0) {
    throw new RunError("program", "The program has no entry point. Define `main`, or write `entry` in place of `def`.");
  }
  const named = entryPoints.find(({ name }) => name === (wanted ?? "main"));
  if (!named && wanted !== undefined) {
    const names = entryPoints.map(({ name }) => name).join(", ");
    throw new RunError("input", `The program has no entry point named "${wanted}". It has: ${names}.`);
  }
  const entry = named ?? entryPoints[0];
  const opaque = [...entry.parameters, ...entry.results].find(({ element }) => !element);
  if (!opaque) return entry;
  const reason = `The type ${opaque.type} has no form in Futhark's data format, so "${entry.name}" cannot be run by itself.`;
  throw new RunError(
    "input",
    `${reason} Add an entry point that takes and returns only numbers and arrays of them.`,
    entry.source,
  );
}
