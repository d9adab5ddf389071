/** The project's test blocks, and how each case last fared. */
import { SvelteMap } from "svelte/reactivity";
import type { CaseResult } from "../../compiler/driver/test-program.ts";
import type { DeviceChoice } from "../../electron/bridge.ts";
import type { TestedFile, TestRequest } from "../../electron/editing/shapes.ts";
import { request } from "../bridge.ts";

export type Verdict = CaseResult["verdict"] | "skipped" | "waiting" | "running";
export type TestChoice = Pick<TestRequest, "path" | "entry" | "lines">;
type Case = TestedFile["cases"][number];

export interface Result {
  readonly verdict: Verdict;
  readonly message?: string;
}

/** A result stays with its case when lines are added above it, and goes when the case's input is changed. */
function keyOf({ path, cases }: TestedFile, test?: Case): string {
  const twins = cases.filter(({ entry, label }) => entry === test?.entry && label === test.label);
  return JSON.stringify(test ? [path, test.entry, test.label, twins.indexOf(test)] : path);
}

const isChosen = ({ entry, lines }: TestChoice, test: Case) =>
  (entry ?? test.entry) === test.entry && (!lines || (test.line !== undefined && lines.includes(test.line)));

export class Tests {
  files: readonly TestedFile[] | undefined = $state.raw();
  isRunning = $state(false);
  readonly #results = new SvelteMap<string, Result>();
  #round = 0;

  /** Without a case, what befell the file as a whole, such as an error in it. */
  resultOf(file: TestedFile, test?: Case): Result | undefined {
    return this.#results.get(keyOf(file, test));
  }

  async refresh(): Promise<readonly TestedFile[]> {
    return (this.files = await request("tests"));
  }

  /** Without a choice, every file is tested. It takes the place of any tests that are running. */
  async run({ backend, id: device }: DeviceChoice, choice?: TestChoice): Promise<void> {
    this.#endRound();
    const round = this.#round;
    this.isRunning = true;
    try {
      const files = (await this.refresh()).filter(({ path }) => path === (choice?.path ?? path));
      const mark = (file: TestedFile, resultOf: (test?: Case) => Result) => {
        const cases = file.cases.filter((test) => !choice || isChosen(choice, test));
        for (const test of [undefined, ...cases]) this.#results.set(keyOf(file, test), resultOf(test));
      };
      for (const file of round === this.#round ? files : []) mark(file, () => ({ verdict: "waiting" }));
      for (const file of files) {
        if (round !== this.#round) return;
        mark(file, () => ({ verdict: "running" }));
        const report = await request("test", { ...choice, path: file.path, backend, device });
        if (!report || round !== this.#round) return;
        mark(file, (test) => {
          if (!test) return { verdict: report.failure === undefined ? "passed" : "failed", message: report.failure };
          return (
            report.results.find(({ entry, line }) => entry === test.entry && line === test.line) ?? {
              verdict: "skipped",
            }
          );
        });
      }
    } finally {
      if (round === this.#round) this.#endRound();
    }
  }

  async stop(): Promise<void> {
    await request("stopTests");
    this.#endRound();
  }

  #endRound(): void {
    this.#round++;
    this.isRunning = false;
    for (const [key, { verdict }] of this.#results)
      if (verdict === "waiting" || verdict === "running") this.#results.delete(key);
  }
}
