/** The stored matrices, the one on show, and what the next is to hold. */
import type { Requests } from "../../electron/bridge.ts";
import type { MatrixRequest, MatrixSummary } from "../../profiles/matrix/shapes.ts";
import { request } from "../bridge.ts";
import { Preference } from "../state/preference.svelte.ts";
import type { Runs } from "../state/runs.svelte.ts";

export type ShownMatrix = ReturnType<Requests["matrix"]>;

export class Matrices {
  /** Newest first. */
  list: readonly MatrixSummary[] = $state.raw([]);
  shown: ShownMatrix | undefined = $state.raw();
  /** The matrix that is being measured. */
  running: number | undefined = $state();
  /** Why targets dropped out of the last one. */
  losses: readonly string[] = $state.raw([]);

  /** Where none of a kind is ticked, the toolbar's choice holds. */
  readonly ticked = {
    programs: new Preference<readonly string[]>("matrix programs", []),
    inputs: new Preference<readonly string[]>("matrix inputs", []),
    toolchains: new Preference<readonly string[]>("matrix toolchains", []),
    targets: new Preference<readonly string[]>("matrix targets", []),
    devices: new Preference<readonly string[]>("matrix devices", []),
  };
  readonly jobs = new Preference("matrix jobs", 1);
  readonly sizes = new Preference("matrix sizes", "");
  readonly sweep = new Preference("swept settings", "");

  readonly #runs: Runs;
  #asked = 0;

  constructor(runs: Runs) {
    this.#runs = runs;
  }

  /** By default the one on show, or else the latest. */
  async show(id = this.shown?.id): Promise<void> {
    const asked = ++this.#asked;
    const list = await request("matrices");
    const wanted = id ?? list.at(0)?.id;
    const shown = wanted === undefined ? undefined : await request("matrix", wanted);
    if (asked === this.#asked) [this.list, this.shown] = [list, shown];
  }

  start(wanted: MatrixRequest): Promise<void> {
    return this.#measure(() => request("planMatrix", wanted));
  }

  resume(id: number): Promise<void> {
    return this.#measure(() => Promise.resolve(id));
  }

  async #measure(plan: () => Promise<number>): Promise<void> {
    await this.#runs.occupy(plan, async (id) => {
      [this.running, this.losses] = [id, []];
      try {
        [this.losses] = await Promise.all([request("runMatrix", id), this.show(id)]);
      } finally {
        this.running = undefined;
      }
    });
    await Promise.all([this.show(), this.#runs.refresh()]);
  }
}
