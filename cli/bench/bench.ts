/** `kenaz bench`. */
import { accessSync, constants, existsSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { finishAll, withScratchFolder } from "../../compiler/driver/scratch.ts";
import { type Benchmark, benchmarksOf, type BenchOptions, prepareServer } from "../../profiles/bench/benchmarks.ts";
import { measure } from "../../profiles/bench/measure.ts";
import { deviceOf, programFacts, recordingOf } from "../../profiles/bench/record.ts";
import { type BenchResult, keyOf, resultsText } from "../../profiles/bench/results.ts";
import { estimate } from "../../profiles/bench/sampling.ts";
import { RunError } from "../../profiles/failure.ts";
import { formatDuration, plural } from "../../profiles/format.ts";
import type { Store } from "../../profiles/store.ts";
import type { Control } from "../../profiles/trial.ts";
import { withControl } from "../control.ts";
import { programsIn } from "../programs.ts";
import { coloured } from "../report.ts";
import { type ServerFlags, serverOptions } from "../server-flags.ts";
import { showStatus } from "../status.ts";
import { withStore } from "../stored/with-store.ts";
import { printable } from "../table.ts";

export interface BenchFlags extends ServerFlags {
  readonly cacheExtension?: string;
  readonly concurrency?: number;
  readonly convergenceMaxSeconds: number;
  readonly convergencePhase: boolean;
  readonly entryPoint?: string;
  readonly excludeCase?: string[];
  readonly ignoreFiles?: RegExp[];
  readonly json?: string;
  readonly profile?: true;
  readonly runner?: string;
  readonly runs: number;
  readonly skipCompilation?: true;
  readonly specFile?: string;
  readonly store: boolean;
  readonly timeout?: number;
  readonly tuning?: string | false;
  readonly verbose: number;
}

function optionsOf(flags: BenchFlags, signal: AbortSignal): BenchOptions {
  const { cacheExtension, entryPoint, runner, runs, specFile, timeout = -1 } = flags;
  return {
    ...serverOptions(flags),
    ...{ cacheExtension, entryPoint, runner, runs, specFile, signal },
    tuning: flags.tuning === false ? undefined : (flags.tuning ?? "tuning"),
    timeoutSeconds: timeout < 0 ? undefined : timeout,
    convergenceSeconds: flags.convergencePhase ? flags.convergenceMaxSeconds : 0,
    excludedTags: flags.excludeCase ?? [],
    skipsCompilation: flags.skipCompilation,
    profiles: flags.profile,
    onLog: flags.verbose > 0 ? (line) => console.error(line) : undefined,
  };
}

/** Before the work, so that none is lost to a bad name. */
function checkWritable(path: string): void {
  // Other commands' `--json` takes no file, so `--json *.fut` is an easy slip.
  if (path.endsWith(".fut")) throw new RunError("input", `--json takes the file to write, and ${path} is a program.`);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new RunError("input", `${path} is a folder.`);
  accessSync(existsSync(path) ? path : dirname(path), constants.W_OK);
}

async function prepareAll(programs: readonly string[], scratch: string, flags: BenchFlags, options: BenchOptions) {
  const [waiting, servers] = [[...programs], new Map<string, string>()];
  async function work(): Promise<void> {
    for (let program; (program = waiting.shift());) {
      if (!options.skipsCompilation) console.error(`Compiling ${program}...`);
      const preparing = prepareServer(program, join(scratch, String(waiting.length)), options);
      servers.set(
        program,
        await preparing.catch((error: unknown) => ((waiting.length = 0), Promise.reject(error as Error))),
      );
    }
  }
  await finishAll(Array.from({ length: flags.concurrency ?? availableParallelism() }, work));
  return servers;
}

function resultLine({ dataset, outcome }: BenchResult, width: number): string {
  const label = `${printable(dataset)}:`;
  if (typeof outcome === "string") return `${label}\n${coloured("red", outcome)}`;
  const { mean, margin } = estimate(outcome.runtimes);
  const [low, high] = [Math.max(mean - margin, 0), mean + margin].map((us) => us.toFixed(1).padStart(10));
  return `${label.padEnd(width)} ${mean.toFixed(0).padStart(10)}μs (95% CI: [${low}, ${high}])`;
}

function heading(benchmark: Benchmark, { tuning }: BenchOptions): string {
  const file = `${benchmark.program}.${tuning}`;
  const note = !tuning ? "" : existsSync(file) ? ` (using ${file})` : " (no tuning file)";
  return coloured("bold", `${keyOf(benchmark)}${note}:`);
}

/** Shows the count and mean of the runs so far, ten times a second at most. */
function progressOf({ dataset }: Benchmark, verbosity: number): (us: number) => void {
  let [count, sum, shownAt] = [0, 0, 0];
  return (us) => {
    [count, sum] = [count + 1, sum + us];
    if (verbosity > 1) return console.error(`Run ${count}: ${us} µs`);
    if (verbosity > 0 || performance.now() - shownAt < 100) return;
    showStatus(`${plural(count, "run")}, mean ${formatDuration(sum / count)}: ${dataset}`);
    shownAt = performance.now();
  };
}

async function benchAll(
  paths: readonly string[],
  flags: BenchFlags,
  { signal, onProgress }: Required<Control>,
  store?: Store,
) {
  const options = optionsOf(flags, signal);
  const benchmarks = programsIn(paths)
    .filter((program) => !flags.ignoreFiles?.some((pattern) => pattern.test(program)))
    .flatMap((program) => benchmarksOf(program, options));
  if (benchmarks.length === 0) console.error("There is nothing to measure: no test case is left that could be run.");
  const programs = [...new Set(benchmarks.map(({ program }) => program))];
  const width = Math.max(40, ...benchmarks.map(({ dataset }) => dataset.length + 1));
  const results: BenchResult[] = [];

  await withScratchFolder(async (scratch) => {
    const device = store && (await deviceOf(options));
    const facts = new Map<string, Awaited<ReturnType<typeof programFacts>>>();
    for (const program of store ? programs : []) facts.set(program, await programFacts(program, options));
    const servers = await prepareAll(programs, scratch, flags, options);
    for (const [at, benchmark] of benchmarks.entries()) {
      if (at === 0 || keyOf(benchmarks[at - 1]) !== keyOf(benchmark)) console.log(`\n${heading(benchmark, options)}`);
      onProgress({ stage: "timing", message: `Starting ${benchmark.dataset}` });
      const result = await measure(
        benchmark,
        servers.get(benchmark.program)!,
        options,
        progressOf(benchmark, flags.verbose),
      );
      showStatus();
      console.log(resultLine(result, width));
      results.push(result);
      if (typeof result.outcome === "string") process.exitCode = 1;
      store?.add(await recordingOf(benchmark, result, facts.get(benchmark.program)!, device));
    }
  }).finally(() => {
    // Results that were cut short are worth keeping, but not in place of a file that is there.
    const isWhole = results.length === benchmarks.length;
    if (flags.json && (isWhole || (results.length > 0 && !existsSync(flags.json))))
      writeFileSync(flags.json, resultsText(results));
  });
}

export async function bench(paths: readonly string[], flags: BenchFlags): Promise<void> {
  if (flags.profile && !flags.json && !flags.store) throw new RunError("input", "--profile needs --json or the store.");
  if (flags.json) checkWritable(flags.json);
  await withControl(async (control) => {
    const work = (store?: Store) => benchAll(paths, flags, control, store);
    await (flags.store ? withStore(work) : work()).catch((error: unknown) => {
      throw control.signal.aborted ? new RunError("cancelled", "Cancelled.") : error;
    });
  });
}
