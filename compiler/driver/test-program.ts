/** Carries out one program's test blocks. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BuildError } from "../build-error.ts";
import { RunFailure } from "../interpreter/interpreter.ts";
import type { EntryPoint } from "../program-map.ts";
import { formatDiagnostic, isError, ProgramError, type Diagnostic } from "../syntax/diagnostics.ts";
import { findDifference } from "../testing/compare-values.ts";
import { refute } from "../testing/properties.ts";
import { readValues } from "../testing/read-values.ts";
import { checkStructure, ownCounts } from "../testing/structure.ts";
import { parseTests, type ProgramTests, type TestCase } from "../testing/test-blocks.ts";
import { possibleEntryPoints } from "./entry-points.ts";
import { withScratchFolder } from "./scratch.ts";
import { type CheckedSources, checkFile, type Overlay } from "./sources.ts";
import { bytesOf, namesInScript } from "./test-inputs.ts";
import { compileVerified, interpreterOf, type Runner, ServerRunner, valuesOf } from "./test-runners.ts";
import { buildServer, type RunnerOptions } from "./test-server.ts";
import { withinTime } from "./time-limit.ts";

/** How far each program is taken. `generate` stops before the C compiler, and `compile` after it. */
export type TestMode = "check" | "generate" | "compile" | "run" | "interpret" | "structure";

export interface TestOptions extends RunnerOptions {
  readonly mode: TestMode;
  readonly exclude?: readonly string[];
  readonly entryPoint?: string;
  /** Whether compile-time errors and warnings must match their patterns. */
  readonly strictWording?: boolean;
  /** For the candidates of properties. */
  readonly seed?: number;
  readonly unsaved?: Overlay;
  /** Runs only the cases that start on these lines. */
  readonly lines?: readonly number[];
}

/** A case for one entry point, or without `line` a property. */
export interface CaseResult {
  readonly entry: string;
  readonly line?: number;
  readonly verdict: "passed" | "unchecked" | "failed";
  readonly message?: string;
}

export interface TestOutcome {
  readonly path: string;
  /** Whether there was nothing to do for the program. */
  skipped: boolean;
  readonly failures: string[];
  /** Counts of cases, each once for every entry point that it names. An `unchecked` one ran with nothing to compare. */
  readonly cases: { passed: number; unchecked: number; failed: number; skipped: number };
  readonly results: CaseResult[];
  /** Whether a compile-time message failed to match its pattern, and that was let pass. */
  otherWording: boolean;
}

export const emptyOutcome = (path: string): TestOutcome => ({
  path,
  skipped: false,
  failures: [],
  cases: { passed: 0, unchecked: 0, failed: 0, skipped: 0 },
  results: [],
  otherWording: false,
});

/** Never rejects: whatever goes wrong is among the failures. */
export async function testProgram(path: string, options: TestOptions): Promise<TestOutcome> {
  const outcome = emptyOutcome(path);
  try {
    await new ProgramTest(path, options, outcome).run();
  } catch (error) {
    outcome.failures.push(describe(error));
  }
  return outcome;
}

function describe(error: unknown): string {
  const isExpected = [BuildError, ProgramError, RunFailure, SyntaxError].some((kind) => error instanceof kind);
  if (isExpected || (error instanceof Error && "errno" in error)) return (error as Error).message;
  return `internal error: ${error instanceof Error ? error.stack : String(error)}`;
}

const matches = (pattern: string, text: string) => new RegExp(pattern, "s").test(text);

const labelOf = (entry: string, test?: TestCase) =>
  test ? `${entry}, ${test.name ? `"${test.name}"` : "case"} on line ${test.line}` : `property ${entry}`;

interface Trial {
  readonly test: TestCase;
  readonly entry: EntryPoint;
}

class ProgramTest {
  readonly #path: string;
  readonly #options: TestOptions;
  readonly #outcome: TestOutcome;
  readonly #tests: ProgramTests;

  constructor(path: string, options: TestOptions, outcome: TestOutcome) {
    this.#path = path;
    this.#options = options;
    this.#outcome = outcome;
    this.#tests = parseTests(options.unsaved?.[path] ?? readFileSync(path, "utf8"));
  }

  async run(): Promise<void> {
    const { mode, backend } = this.#options;
    const { tags, problems, errors, warnings } = this.#tests;
    const { failures } = this.#outcome;
    const structures = this.#tests.structures.filter((test) => ownCounts(test).length > 0);
    this.#outcome.skipped = this.#excludes(tags) || (mode === "structure" && structures.length === 0);
    if (this.#outcome.skipped) return;
    for (const { line, message } of problems) failures.push(`line ${line}: ${message}`);

    const checked = checkFile(this.#path, this.#options.unsaved);
    const found = checked.diagnostics.filter(isError);
    if (errors.length > 0 && found.length === 0) return void failures.push("it should be rejected, but is well typed");
    if (errors.length > 0) return this.#checkWording(errors, found);
    if (found.length > 0) throw new ProgramError(found);
    this.#checkWording(warnings, checked.diagnostics);

    if (mode === "structure") failures.push(...structures.flatMap((test) => checkStructure(checked, test)));
    else if (mode === "generate") compileVerified(checked, backend);
    else if (mode !== "check") await withScratchFolder((folder) => this.#runCases(checked, folder));
  }

  async #tryProperty(checked: CheckedSources, name: string, runner: Runner): Promise<void> {
    const { entryPoint = name, seed = 1, timeoutSeconds } = this.#options;
    if (entryPoint !== name || this.#options.lines) return void this.#outcome.cases.skipped++;
    try {
      const counterexample = await refute(checked, name, {
        seed,
        limited: (work) => withinTime(timeoutSeconds, work),
        async verdict(entry, candidate) {
          const result = await runner.apply(entry, candidate);
          return "failure" in result ? `\n${result.failure}` : result.values[0].bytes[0] ? undefined : "";
        },
      });
      if (counterexample) throw new BuildError(counterexample);
      this.#note("passed", name);
    } catch (error) {
      this.#note("failed", name, undefined, describe(error));
    }
  }

  #excludes(tags: readonly string[]): boolean {
    const { mode, backend, exclude = [] } = this.#options;
    const excluded = ["disable", "notest", ...exclude, mode === "interpret" ? "compiled" : `no_${backend}`];
    return tags.some((tag) => excluded.includes(tag));
  }

  #checkWording(patterns: readonly string[], diagnostics: readonly Diagnostic[]): void {
    const text = diagnostics.map(formatDiagnostic).join("\n\n");
    for (const pattern of patterns.filter((pattern) => !matches(pattern, text))) {
      if (!this.#options.strictWording) this.#outcome.otherWording = true;
      else this.#outcome.failures.push(`the messages do not match "${pattern}":\n${text || "(there are none)"}`);
    }
  }

  async #runCases(checked: CheckedSources, folder: string): Promise<void> {
    const { mode, backend, timeoutSeconds, signal } = this.#options;
    const trials = this.#trials(checked);
    const served = async (options: RunnerOptions) => {
      const entryPoints = possibleEntryPoints(
        checked,
        trials.flatMap(({ test }) => namesInScript(test, this.#path)),
      );
      const executable = join(folder, options === this.#options ? "server" : "oracle");
      await buildServer(this.#path, executable, options, { checked, entryPoints, verifies: true });
      return new ServerRunner(this.#path, executable, options);
    };
    const runner = mode === "interpret" ? interpreterOf(checked, timeoutSeconds) : await served(this.#options);
    if (mode === "compile") return;
    let built: Promise<Runner> | undefined;
    const oracle = mode === "run" && backend === "c" ? undefined : () => (built ??= served({ backend: "c", signal }));
    for (const trial of trials) {
      try {
        this.#note(await this.#try(trial, runner, oracle), trial.entry.name, trial.test);
      } catch (error) {
        this.#note("failed", trial.entry.name, trial.test, describe(error));
      }
    }
    for (const name of this.#tests.properties) await this.#tryProperty(checked, name, runner);
    await Promise.all([
      runner.close(),
      built?.then(
        (other) => other.close(),
        () => {},
      ),
    ]);
  }

  #note(verdict: CaseResult["verdict"], entry: string, test?: TestCase, message?: string): void {
    this.#outcome.cases[verdict]++;
    this.#outcome.results.push({ entry, line: test?.line, verdict, message });
    if (verdict === "failed") this.#outcome.failures.push(`${labelOf(entry, test)}: ${message}`);
  }

  #trials({ entryPoints }: CheckedSources): Trial[] {
    const trials: Trial[] = [];
    for (const test of this.#options.mode === "compile" ? [] : this.#tests.cases) {
      for (const name of test.entries) {
        const entry = entryPoints.find((entry) => entry.name === name);
        const { entryPoint = name, lines = [test.line] } = this.#options;
        if (this.#excludes(test.tags) || entryPoint !== name || !lines.includes(test.line))
          this.#outcome.cases.skipped++;
        else if (!entry) this.#note("failed", name, test, "there is no such entry point");
        else trials.push({ test, entry });
      }
    }
    return trials;
  }

  /** Throws if the case fails. */
  async #try({ test, entry }: Trial, runner: Runner, oracle?: () => Promise<Runner>): Promise<"passed" | "unchecked"> {
    const { input, expected } = test;
    const result = await runner.run(entry, input);
    if (expected.kind === "error") {
      if (!("failure" in result)) throw new BuildError("it should fail, but gave a result");
      if (matches(expected.pattern, result.failure)) return "passed";
      throw new BuildError(`it should fail with "${expected.pattern}", but failed with:\n${result.failure}`);
    }
    const actual = valuesOf(result);
    if (expected.kind === "success" || (expected.kind === "auto" && !oracle)) return "unchecked";
    const wanted =
      expected.kind === "auto"
        ? valuesOf(await (await oracle!()).run(entry, input))
        : readValues(bytesOf(expected, dirname(this.#path)), { elements: actual, wraps: true });
    const difference = findDifference(actual, wanted);
    if (difference) throw new BuildError(difference);
    return "passed";
  }
}
