/** The search that is under way, or the last one. */
import type { Input } from "../../profiles/run.ts";
import type { Search, Tuning } from "../../profiles/tuning/shapes.ts";
import { messageOf, request } from "../bridge.ts";
import type { Workbench } from "../state/workbench.svelte.ts";

interface Attempt {
  readonly path: string;
  readonly isRunning?: true;
  readonly tuning?: Tuning;
  readonly failure?: string;
}

export class Tuner {
  readonly #workbench: Workbench;
  #last: Attempt | undefined = $state.raw();

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  /** Only if it was of the present program. */
  get attempt(): Attempt | undefined {
    return this.#last?.path === this.#workbench.program?.path ? this.#last : undefined;
  }

  get search(): Search | undefined {
    return this.attempt?.isRunning ? this.#workbench.runs.progress?.search : this.attempt?.tuning;
  }

  async tune(inputs: readonly Input[]): Promise<void> {
    const workbench = this.#workbench;
    const { program, runs } = workbench;
    if (!program) return;
    await runs.occupy(
      async () => program.runRequest(await workbench.foundDevice()),
      async ({ path, entry, target, backend, device }) => {
        this.#last = { path, isRunning: true };
        this.#last = await request("tune", { path, entry, target, backend, device, inputs }).then(
          (tuning) => tuning && { path, tuning },
          (error: unknown) => ({ path, failure: messageOf(error) }),
        );
      },
    );
  }
}
