/** Which cases of a program are benchmarks, and the server that runs them. */
import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { possibleEntryPoints } from "../../compiler/driver/entry-points.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { namesInScript } from "../../compiler/driver/test-inputs.ts";
import { buildServer, type RunnerOptions } from "../../compiler/driver/test-server.ts";
import { datasetName } from "../../compiler/testing/datasets.ts";
import { parseSpecification, parseTests, type TestCase } from "../../compiler/testing/test-blocks.ts";
import { RunError } from "../failure.ts";
import type { SamplingOptions } from "./sampling.ts";

export interface BenchOptions extends RunnerOptions, SamplingOptions {
  readonly entryPoint?: string;
  readonly excludedTags: readonly string[];
  /** Takes the place of the programs' own test blocks. */
  readonly specFile?: string;
  readonly skipsCompilation?: boolean;
  readonly profiles?: boolean;
  /** Told of each step, for `--verbose`. */
  readonly onLog?: (line: string) => void;
}

export interface Benchmark {
  readonly program: string;
  readonly entry: string;
  /** Unique within the entry point. */
  readonly dataset: string;
  readonly test: TestCase;
}

export function benchmarksOf(
  program: string,
  { backend, entryPoint, excludedTags, specFile }: BenchOptions,
): Benchmark[] {
  const { tags, cases, problems } = specFile
    ? parseSpecification(readFileSync(specFile))
    : parseTests(readFileSync(program, "utf8"));
  if (problems.length > 0)
    throw new RunError("input", `${specFile ?? program}:${problems[0].line}: ${problems[0].message}.`);
  const excluded = ["nobench", "disable", `no_${backend}`, ...excludedTags];
  const isWanted = (test: TestCase) =>
    test.expected.kind !== "error" && ![...tags, ...test.tags].some((tag) => excluded.includes(tag));
  const taken = new Set<string>();
  const benchmarks = cases.filter(isWanted).flatMap((test) =>
    test.entries.map((entry) => {
      const name = datasetName(test, cases);
      const dataset = taken.has(`${entry} ${name}`) ? `${name} (line ${test.line})` : name;
      taken.add(`${entry} ${name}`);
      return { program, entry, dataset, test };
    }),
  );
  return [...Map.groupBy(benchmarks, ({ entry }) => entry)].flatMap(([entry, group]) =>
    (entryPoint ?? entry) === entry ? group : [],
  );
}

/** Whether a server can go there without the loss of anything but an executable. */
function isFree(path: string): boolean {
  try {
    accessSync(dirname(path), constants.W_OK);
  } catch {
    return false;
  }
  const status = statSync(path, { throwIfNoEntry: false });
  return !status || (status.isFile() && readFileSync(path).toString("latin1", 0, 4) === "\x7fELF");
}

/** It stays beside the program, for `--skip-compilation`, if it can. Otherwise it goes to `scratchPath`. */
export async function prepareServer(program: string, scratchPath: string, options: BenchOptions): Promise<string> {
  const beside = join(program.replace(/\.fut$/, ""));
  if (options.skipsCompilation) {
    if (existsSync(beside)) return beside;
    throw new RunError(
      "input",
      `There is no server ${beside}. Build it with: kenaz ${options.backend} --server ${program}`,
    );
  }
  const output = isFree(beside) ? beside : scratchPath;
  const names = benchmarksOf(program, options).flatMap(({ test }) => namesInScript(test, program));
  const entryPoints = names.length > 0 ? possibleEntryPoints(checkFile(program), names) : [];
  await buildServer(program, output, options, { entryPoints });
  return output;
}
