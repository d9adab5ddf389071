/** Records one run at a time, and ends it on demand. */
import type { Progress, RunOutcome, RunRequest } from "../profiles/run.ts";
import type { Engine } from "./engine/engine.ts";
import { messageOf } from "./reply.ts";

export class Recorder {
  readonly #engine: Engine;
  #current: { readonly controller: AbortController; readonly outcome: Promise<unknown> } | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get isBusy(): boolean {
    return this.#current !== undefined;
  }

  /** Nothing else is measured meanwhile. */
  alone<Outcome>(work: (signal: AbortSignal) => Promise<Outcome>): Promise<Outcome> {
    if (this.#current) throw new Error("Another run is still being recorded.");
    const controller = new AbortController();
    const outcome = work(controller.signal).finally(() => (this.#current = undefined));
    this.#current = { controller, outcome: Promise.allSettled([outcome]) };
    return outcome;
  }

  record(request: RunRequest, onProgress: (progress: Progress) => void): Promise<RunOutcome> {
    return this.alone((signal) =>
      this.#engine.run("record", [request], { signal, onProgress }).catch((error: unknown): RunOutcome => ({
        ok: false,
        failure: signal.aborted
          ? { kind: "cancelled", message: "The run was cancelled." }
          : { kind: "crash", message: messageOf(error) },
      })),
    );
  }

  /** Resolves once the run's processes are gone. */
  async cancel(): Promise<void> {
    this.#current?.controller.abort();
    await this.#current?.outcome;
  }
}
