/** A benchmark's result as a run for the store. */
import { dirname, join, resolve } from "node:path";
import { devicesOf } from "../../compiler/driver/devices.ts";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { compilerVersion } from "../compiler-version.ts";
import { resultRecording } from "../exchange/futhark-bench.ts";
import { commitOf } from "../history/commit.ts";
import { inputFile } from "../input-file.ts";
import { offerFromTest } from "../inputs.ts";
import type { Recording } from "../store.ts";
import { ownName } from "../toolchains/toolchain.ts";
import type { Benchmark, BenchOptions } from "./benchmarks.ts";
import type { BenchResult } from "./results.ts";

/** A server does not say which device it took, so that is known only where there is no choice. */
export async function deviceOf({ backend, runner }: BenchOptions): Promise<string | undefined> {
  const devices = runner ? [] : await devicesOf(backend).catch(() => []);
  const names = new Set(devices.map(({ name }) => name));
  return names.size === 1 ? devices[0].name : undefined;
}

/** What is the same for all of a program's runs. It is taken when the program is compiled. */
export async function programFacts(program: string, { backend, compiler, skipsCompilation }: BenchOptions) {
  const { sources } = checkFile(resolve(program));
  const other = skipsCompilation ? "prebuilt" : compiler?.command.length === 1 ? compiler.command[0] : undefined;
  const toolchain = [other ?? ownName, ...(compiler?.options ?? [])].join(" ");
  const run = { backend, toolchain, compilerVersion: other ? "" : compilerVersion(), commit: await commitOf(sources) };
  return { sources, run };
}

type ProgramFacts = Awaited<ReturnType<typeof programFacts>>;

/** The input is hashed as `kenaz profile` does, so that the two commands' runs of it are compared. */
async function inputFacts({ program, test }: Benchmark) {
  const input = offerFromTest(test, dirname(resolve(program))).at(0)?.input;
  if (!input || input.kind === "script") return input ? { input } : {};
  const { hash, bytes } = await withScratchFolder((folder) => inputFile(input, join(folder, "input")));
  return { input, inputHash: hash, inputBytes: bytes };
}

export async function recordingOf(
  benchmark: Benchmark,
  result: BenchResult,
  facts: ProgramFacts,
  device?: string,
): Promise<Recording> {
  const recording = resultRecording(result, { path: resolve("results"), startedAt: new Date().toISOString() });
  const input = typeof result.outcome === "string" ? {} : await inputFacts(benchmark);
  const run = {
    ...recording.run,
    ...facts.run,
    ...input,
    origin: "compiled",
    device: device ?? recording.run.device,
  } as const;
  return { ...recording, run, sources: facts.sources };
}
