/** `kenaz bench` and `kenaz benchcmp`. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { BenchFlags } from "../bench/bench.ts";
import type { BenchcmpOptions } from "../bench/benchcmp.ts";
import { type Declaration, repeated, wholeNumber } from "./declaration.ts";
import { withServerOptions } from "./testing.ts";

function patterns(text: string, earlier: readonly RegExp[] = []): RegExp[] {
  try {
    return [...earlier, new RegExp(text)];
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
}

const seconds = wholeNumber(0, 2 ** 21);

const declareBench = (command: Command) =>
  withServerOptions(command)
    .option("-e, --entry-point <name>", "measure only this entry point")
    .option(
      "-r, --runs <count>",
      "the least runs of each dataset, which also gets half a second",
      wholeNumber(1, 2 ** 31),
      10,
    )
    .option("--no-convergence-phase", "stop after those, however much they vary")
    .option("--convergence-max-seconds <seconds>", "the longest that a dataset goes on after those", seconds, 300)
    .option("--timeout <seconds>", "fail a dataset whose runs together take longer; negative for none", (text) =>
      /^-\d+$/.test(text) ? -1 : seconds(text),
    )
    .option("--json <file>", "write every time to this file")
    .option("-P, --profile", "record the kernels of one more run, for the store and the JSON")
    .option("--no-store", "leave the runs out of the store")
    .option("--exclude-case <tag>", "skip cases with this tag", repeated)
    .option("--ignore-files <pattern>", "skip programs whose paths match", patterns)
    .option("--spec-file <file>", "take the test cases from this file")
    .option("--concurrency <count>", "programs to compile at once (default: one for each core)", wholeNumber(1, 1024))
    .option("--skip-compilation", "use the servers that lie beside the programs")
    .option("-v, --verbose", "show servers' commands and logs; twice, each run too", (_, count: number) => count + 1, 0)
    .action(async (paths: string[], flags: BenchFlags) => (await import("../bench/bench.ts")).bench(paths, flags));

export const benchmarking: readonly Declaration[] = [
  {
    name: "bench",
    description: "time the test cases of programs, and store the runs",
    example: "kenaz bench --backend=cuda --json before.json benchmarks/",
    declare: declareBench,
  },
  {
    name: "benchcmp",
    description: "give the speed-ups between two results of `bench --json`",
    example: "kenaz benchcmp --sort-by=geomean-all before.json after.json",
    declare: (command) =>
      command
        .argument("<before.json>")
        .argument("<after.json>")
        .addOption(
          new Option("--sort-by <metric>", "how to order programs (default: by name)").choices([
            "significant",
            "geomean-significant",
            "geomean-all",
          ]),
        )
        .addOption(
          new Option("--order <order>", "the direction of --sort-by")
            .choices(["worst-first", "best-first"])
            .default("worst-first"),
        )
        .action(async (before: string, after: string, options: BenchcmpOptions) =>
          (await import("../bench/benchcmp.ts")).benchcmp(before, after, options),
        ),
  },
];
