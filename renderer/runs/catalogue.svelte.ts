/** What the user does with stored runs: labelling, deleting, importing and exporting them. */
import type { CatalogueCommand } from "../../electron/bridge.ts";
import type { Format } from "../../profiles/exchange/formats.ts";
import { plural } from "../../profiles/format.ts";
import type { Labels, RunSummary } from "../../profiles/run.ts";
import { request, RequestError } from "../bridge.ts";
import { fileName } from "../labels.ts";
import type { Workbench } from "../state/workbench.svelte.ts";

export class Catalogue {
  /** The run whose labels are being edited. */
  editing: RunSummary | undefined = $state.raw();
  /** What the last action did, and how to undo it. */
  news: { readonly text: string; readonly undo?: () => Promise<void> } | undefined = $state.raw();

  readonly #workbench: Workbench;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  async relabel(id: number, labels: Labels): Promise<void> {
    await request("relabel", id, labels);
    await this.#workbench.runs.reload();
  }

  async delete(ids: readonly number[]): Promise<void> {
    const { runs } = this.#workbench;
    const shown = runs.shown?.run.id;
    await request("deleteRuns", ids);
    const earlier = this.news;
    const undo = async () => {
      await request("restoreRuns", ids);
      this.news = earlier?.undo && earlier;
      await runs.reload();
      if (shown !== undefined && ids.includes(shown)) await this.#workbench.openRun(shown);
    };
    this.news = { text: `Deleted ${ids.length === 1 ? `#${ids[0]}` : plural(ids.length, "run")}`, undo };
    await runs.reload();
  }

  async deleteMatches(search: string): Promise<void> {
    await this.delete((await request("runs", { search })).map(({ id }) => id));
  }

  async export(id: number, format: Format, before?: number): Promise<void> {
    const path = await request("exportRun", id, format, before);
    if (path) this.news = { text: `Saved ${fileName(path)}` };
  }

  async import(from: "importRuns" | "importNamedRuns" = "importRuns"): Promise<void> {
    const imported = await request(from);
    if (!imported?.length) return;
    const count = imported.filter(({ isNew }) => isNew).length;
    this.news = { text: count > 0 ? `Imported ${plural(count, "run")}` : "Imported before" };
    this.#workbench.runs.search = "";
    await this.#workbench.runs.refresh();
    await this.#workbench.openRun(imported[0].id);
  }

  async obey(command: CatalogueCommand): Promise<unknown> {
    if (command === "import-runs") return this.import();
    if (command === "import-named-runs") return this.import("importNamedRuns");
    const { shown, comparison } = this.#workbench.runs;
    if (!shown) throw new RequestError("No run is on show. Press Run, or choose one from the list.");
    const { run } = shown;
    switch (command) {
      case "edit-run":
        return (this.editing = run);
      case "pin-run":
        return this.relabel(run.id, { isPinned: !run.isPinned });
      case "delete-run":
        return this.delete([run.id]);
      case "export-comparison":
        if (!comparison) throw new RequestError("There is no comparison yet. Choose an earlier run under Compare.");
        return this.export(run.id, "html", comparison.before.id);
      default:
        return this.export(run.id, command.slice("export-".length) as Format);
    }
  }
}
