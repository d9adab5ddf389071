/** What `kenaz test` prints: failures and a summary on standard output, and progress on standard error. */
import type { TestOutcome } from "../compiler/driver/test-program.ts";
import { showStatus } from "./status.ts";

const quietMs = 60_000;

export class TestProgress {
  readonly #total: number;
  readonly #isTerminal: boolean;
  readonly #outcomes: TestOutcome[] = [];
  #failed = 0;
  #reportedAt = performance.now();

  constructor(total: number, isTerminal: boolean) {
    this.#total = total;
    this.#isTerminal = isTerminal;
  }

  start(path: string): void {
    const status = `${this.#outcomes.length} of ${this.#total} done, ${this.#failed} failed; testing ${path}`;
    if (this.#isTerminal) showStatus(status);
    else if (performance.now() - this.#reportedAt > quietMs) {
      console.error(status);
      this.#reportedAt = performance.now();
    }
  }

  finish(outcome: TestOutcome): void {
    this.#outcomes.push(outcome);
    if (outcome.failures.length === 0) return;
    this.#failed++;
    this.#print([`${outcome.path}:`, ...outcome.failures].join("\n").replaceAll("\n", "\n  "));
  }

  /** Prints the summary, and tells whether nothing failed. */
  conclude(): boolean {
    const sum = (count: (outcome: TestOutcome) => number | boolean) =>
      this.#outcomes.reduce((total, outcome) => total + Number(count(outcome)), 0);
    const listed = (counts: Record<string, number>) =>
      Object.entries(counts).flatMap(([label, count]) => (count > 0 ? [`${count} ${label}`] : []));
    const skipped = sum((outcome) => outcome.skipped);
    const cases = listed({
      passed: sum(({ cases }) => cases.passed),
      "ran with no result to compare": sum(({ cases }) => cases.unchecked),
      failed: sum(({ cases }) => cases.failed),
      skipped: sum(({ cases }) => cases.skipped),
    });
    const reworded = sum((outcome) => outcome.otherWording);
    const programs = listed({ passed: this.#total - skipped - this.#failed, failed: this.#failed, skipped });
    if (reworded > 0)
      this.#print(`Compile-time messages that differ from their patterns: ${reworded} (see --strict-wording).`);
    if (cases.length > 0) this.#print(`Cases: ${cases.join(", ")}.`);
    this.#print(`Programs: ${programs.join(", ")}.`);
    return this.#failed === 0;
  }

  #print(text: string): void {
    showStatus();
    console.log(text);
  }
}
