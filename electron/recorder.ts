/** Runs the jobs that measure or execute a program: one at a time, with progress, and ended on demand. */
import type { Progress } from "../profiles/run.ts";
import type { Engine } from "./engine/engine.ts";
import type { Jobs, ResultOf } from "./engine/jobs.ts";

export class Recorder {
  readonly #engine: Engine;
  readonly #onProgress: (progress: Progress) => void;
  #current: { readonly controller: AbortController; readonly ended: Promise<unknown> } | undefined;

  constructor(engine: Engine, onProgress: (progress: Progress) => void) {
    this.#engine = engine;
    this.#onProgress = onProgress;
  }

  get isBusy(): boolean {
    return this.#current !== undefined;
  }

  /** A job that is cancelled may fail, as when its thread is stopped in the compiler. `ifCancelled` then answers for it. */
  run<Name extends keyof Jobs, Otherwise = never>(
    job: Name,
    args: Parameters<Jobs[Name]>,
    ifCancelled?: () => Otherwise,
  ): Promise<ResultOf<Name> | NoInfer<Otherwise>> {
    if (this.#current) throw new Error("Another run is still being recorded.");
    const controller = new AbortController();
    const { signal } = controller;
    const outcome = this.#engine
      .run(job, args, { signal, onProgress: this.#onProgress })
      .catch((error: unknown) => {
        if (signal.aborted && ifCancelled) return ifCancelled();
        throw error;
      })
      .finally(() => (this.#current = undefined));
    this.#current = { controller, ended: Promise.allSettled([outcome]) };
    return outcome;
  }

  /** Resolves once the job's processes are gone. */
  async cancel(): Promise<void> {
    this.#current?.controller.abort();
    await this.#current?.ended;
  }
}
