/** The stored runs, the one on show, and the one being recorded. */
import type { RunDetails } from "../../electron/bridge.ts";
import type { Comparison } from "../../profiles/compare/shapes.ts";
import type { Failure, Progress, RunOutcome, RunSummary } from "../../profiles/run.ts";
import { messageOf, request } from "../bridge.ts";
import { KernelColours, type Colouring } from "./kernel-colours.ts";

export interface ShownRun extends RunDetails {
  readonly colourOf: Colouring;
}

const pageSize = 100;

export class Runs {
  /** Newest first. */
  list: readonly RunSummary[] = $state.raw([]);
  /** What the list is narrowed to. */
  search = $state("");
  /** Why the store cannot be read. */
  storeFailure: string | undefined = $state();
  shown: ShownRun | undefined = $state.raw();
  /** Of the run on show with another. */
  comparison: Comparison | undefined = $state.raw();
  /** Set while a run is being recorded. */
  progress: Progress | undefined = $state.raw();
  /** Why the run on show did not finish, or the last attempt to record gave none. */
  failure: Failure | undefined = $state.raw();

  readonly #colours = new KernelColours();
  #limit = $state(pageSize);
  /** Counts what was asked to be shown, so that a slow answer does not replace a later one. */
  #asked = 0;
  #stopWaiting: (() => void) | undefined;

  get hasOlder(): boolean {
    return this.list.length >= this.#limit;
  }

  async refresh(): Promise<void> {
    try {
      this.list = await request("runs", { limit: this.#limit, search: this.search });
      this.storeFailure = undefined;
    } catch (error) {
      this.storeFailure = messageOf(error);
    }
  }

  /** After runs were labelled, deleted or restored, which may change what the one on show is compared with. */
  async reload(): Promise<void> {
    const { shown } = this;
    await this.refresh();
    if (!shown || shown !== this.shown) return;
    const details = await request("details", shown.run.id).catch(() => undefined);
    if (shown !== this.shown) return;
    if (!details) return this.showLatestOf(shown.run.path);
    this.shown = { ...details, colourOf: shown.colourOf };
    await this.show(shown.run.id);
  }

  async listOlder(): Promise<void> {
    this.#limit *= 2;
    await this.refresh();
  }

  /** Shows a run, compared with `baseline` or else with the run before it. */
  async show(id: number, baseline?: number): Promise<void> {
    const asked = ++this.#asked;
    const details = this.shown?.run.id === id ? this.shown : await request("details", id);
    const before = details.run.failure ? undefined : (baseline ?? details.previous?.id);
    const comparison = before === undefined ? undefined : await request("compare", before, id);
    if (asked !== this.#asked) return;
    if (details !== this.shown) this.shown = { ...details, colourOf: this.#colours.assign(details.run.kernels) };
    this.comparison = comparison;
    this.failure = details.run.failure;
  }

  async showLatestOf(path: string): Promise<void> {
    const asked = ++this.#asked;
    this.shown = this.comparison = this.failure = undefined;
    // If the store cannot be read, the list of runs says so.
    const latest = (await request("runs", { path, limit: 1 }).catch(() => [])).at(0);
    if (latest && asked === this.#asked) await this.show(latest.id);
  }

  record<Plan>(prepare: () => Promise<Plan>, ask: (plan: Plan) => Promise<RunOutcome>): Promise<void> {
    return this.occupy(prepare, async (plan) => {
      const outcome = await ask(plan);
      if (outcome.run) await Promise.all([this.show(outcome.run.id), this.refresh()]);
      else if (!outcome.ok) this.failure = outcome.failure;
    });
  }

  /**
   * Does nothing if busy. Otherwise it is so from the first moment, while `prepare` still waits for the checker or the
   * list of devices.
   */
  async occupy<Plan>(prepare: () => Promise<Plan>, measure: (plan: Plan) => Promise<void>): Promise<void> {
    if (this.progress) return;
    this.failure = undefined;
    this.progress = { stage: "compiling", message: "Compiling" };
    try {
      const cancelled = new Promise<undefined>((resolve) => (this.#stopWaiting = () => resolve(undefined)));
      const plan = await Promise.race([prepare(), cancelled]);
      if (plan !== undefined) await measure(plan);
    } finally {
      this.progress = undefined;
    }
  }

  async cancel(): Promise<void> {
    this.#stopWaiting?.();
    await request("cancel");
  }
}
