/** Measures one benchmark, in a server of its own, so that its memory and any crash are its own too. */
import { dirname, join } from "node:path";
import { BuildError } from "../../compiler/build-error.ts";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import type { Server } from "../../compiler/driver/server.ts";
import { bytesOf, loadInput } from "../../compiler/driver/test-inputs.ts";
import { buildServer, startServer } from "../../compiler/driver/test-server.ts";
import { findDifference } from "../../compiler/testing/compare-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import type { DataValue } from "../../compiler/testing/values.ts";
import { failureOf } from "../failure.ts";
import type { Benchmark, BenchOptions } from "./benchmarks.ts";
import type { BenchResult, Measurements, Report } from "./results.ts";
import { sample } from "./sampling.ts";

/** Calls an entry point again and again with the same input. */
interface Caller {
  readonly server: Server;
  /** Gives the time in microseconds. */
  readonly call: () => Promise<number>;
  /** Of the latest call. */
  readonly results: () => Promise<DataValue[]>;
}

async function withCaller<Result>(
  { program, entry, test }: Benchmark,
  executable: string,
  options: BenchOptions,
  use: (caller: Caller) => Promise<Result>,
): Promise<Result> {
  options.onLog?.(`Starting the server of ${program}`);
  const server = await startServer(program, executable, options);
  const result = await server
    .withFile(async (file) => {
      const [parameters, loaded] = [
        await server.inputs(entry),
        await loadInput(server, entry, test.input, dirname(program)),
      ];
      // What the entry point consumes waits in a file, and is restored for each call.
      const [consumed, kept] = [true, false].map((wanted) =>
        loaded.filter((_, at) => parameters[at].consumed === wanted),
      );
      const types = parameters.filter(({ consumed }) => consumed).map(({ type }) => type);
      if (consumed.length > 0) await server.send("store", file, ...consumed);
      await server.free(...consumed.filter((variable) => !kept.includes(variable)));
      let [outputs, copies]: string[][] = [[], []];
      async function call(): Promise<number> {
        // Sent together, these cost one wait for the server.
        [, copies] = await Promise.all([server.free(...outputs, ...copies), server.restore(file, types)]);
        const rest = [...copies];
        const { variables, microseconds } = await server.call(
          entry,
          loaded.map((variable, at) => (parameters[at].consumed ? rest.shift()! : variable)),
        );
        outputs = variables;
        return microseconds;
      }
      return use({ server, call, results: () => server.get(...outputs) });
    })
    .catch(async (error: unknown) => {
      await server.close().catch(() => {});
      throw error;
    });
  await server.close();
  return result;
}

const reportOf = async (server: Server) => JSON.parse((await server.send("report")).join("\n")) as Report;

/** What the `c` back end computes. */
const automaticResults = (benchmark: Benchmark, options: BenchOptions) =>
  withScratchFolder(async (folder) => {
    const [executable, plain] = [join(folder, "server"), { ...options, backend: "c", runner: undefined } as const];
    await buildServer(benchmark.program, executable, { backend: "c", signal: options.signal });
    const bare = { ...plain, passOptions: [], tuning: undefined, cacheExtension: undefined };
    return withCaller(benchmark, executable, bare, async ({ call, results }) => (await call(), results()));
  });

async function check(benchmark: Benchmark, results: () => Promise<DataValue[]>, options: BenchOptions): Promise<void> {
  const { expected } = benchmark.test;
  if (expected.kind === "success" || expected.kind === "error" || (expected.kind === "auto" && options.backend === "c"))
    return;
  const actual = await results();
  const wanted =
    expected.kind === "auto"
      ? await automaticResults(benchmark, options)
      : readValues(bytesOf(expected, dirname(benchmark.program)), { elements: actual, wraps: true });
  const difference = findDifference(actual, wanted);
  if (difference) throw new BuildError(`Wrong result: ${difference}.`);
}

/** Another server makes the profile, so that logging slows none of the timed runs. */
async function profile(benchmark: Benchmark, executable: string, options: BenchOptions) {
  const lines: string[] = [];
  const logging = {
    ...options,
    passOptions: [...(options.passOptions ?? []), "-P", "-L"],
    onLog: (line: string) => lines.push(line),
  };
  const profiling = await withCaller(benchmark, executable, logging, async ({ server, call }) => {
    await server.send("pause_profiling");
    await call();
    await reportOf(server);
    await server.send("unpause_profiling");
    lines.length = 0;
    await call();
    return reportOf(server);
  });
  return { profiling, stderr: lines.map((line) => `${line}\n`).join("") };
}

async function measurements(
  benchmark: Benchmark,
  executable: string,
  options: BenchOptions,
  onRun: (us: number) => void,
): Promise<Measurements> {
  const late = new AbortController();
  const signal = AbortSignal.any([late.signal, ...(options.signal ? [options.signal] : [])]);
  const timed = await withCaller(benchmark, executable, { ...options, signal }, async ({ server, call, results }) => {
    const { timeoutSeconds: seconds } = options;
    const expire = () => late.abort(new BuildError(`It took more than ${seconds} s.`));
    const timer = seconds === undefined ? undefined : setTimeout(expire, 1000 * seconds);
    const run = () => call().then((us) => (onRun(us), us));
    const runtimes = await sample(run, options).finally(() => clearTimeout(timer));
    const { memory } = await reportOf(server);
    await check(benchmark, results, options);
    return { runtimes, bytes: memory };
  });
  return options.profiles ? { ...timed, ...(await profile(benchmark, executable, options)) } : timed;
}

/** A benchmark that fails gives its message as the outcome. */
export async function measure(
  benchmark: Benchmark,
  executable: string,
  options: BenchOptions,
  onRun: (us: number) => void,
): Promise<BenchResult> {
  const { program, entry, dataset } = benchmark;
  const outcome = await measurements(benchmark, executable, options, onRun).catch((error: unknown) => {
    options.signal?.throwIfAborted();
    const message = error instanceof SyntaxError ? `Bad values: ${error.message}` : failureOf(error)?.message;
    if (message === undefined) throw error;
    return message;
  });
  return { program, entry, dataset, outcome };
}
