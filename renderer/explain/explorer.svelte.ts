/** What the compiler says of the program as it stands, and the user's changes to its pipeline. */
import type { PassStep } from "../../compiler/explain/passes.ts";
import type { PassChoice } from "../../compiler/pass-choice.ts";
import type { Remark } from "../../compiler/program-map.ts";
import { isError } from "../../compiler/syntax/diagnostics.ts";
import type { SourceRange } from "../../compiler/syntax/source.ts";
import type { Compilation } from "../../electron/engine/explore-jobs.ts";
import { request } from "../bridge.ts";
import { light } from "../editor/lighting.ts";
import { isPrelude } from "../state/document.svelte.ts";
import type { Workbench } from "../state/workbench.svelte.ts";

export interface PlannedPass extends Pick<PassStep, "name" | "isOptional"> {
  readonly isOn: boolean;
}

/** The remarks on a program, as it was at that revision. */
interface Said {
  readonly path: string;
  readonly revision: number;
  readonly remarks: readonly Remark[];
}

/** Remarks take a compilation, which waits for a pause in typing. */
const pauseMs = 350;

export class Explorer {
  view: "Remarks" | "Passes" | "Fusion" = $state("Remarks");
  #said: Said | undefined = $state.raw();
  readonly #workbench: Workbench;
  #plan: { readonly backend: string; readonly passes: readonly PlannedPass[] } | undefined = $state.raw();

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  /** Only if it was of the present program. */
  get said(): Said | undefined {
    return this.#said?.path === this.#workbench.program?.path ? this.#said : undefined;
  }

  /** Nothing while the pipeline is the usual one. */
  get plan(): readonly PlannedPass[] | undefined {
    return this.#plan?.backend === this.#workbench.device?.backend ? this.#plan?.passes : undefined;
  }

  set plan(passes: readonly PlannedPass[] | undefined) {
    this.#plan = passes && { backend: this.#workbench.device?.backend ?? "", passes };
  }

  get choice(): PassChoice | undefined {
    return this.plan && { order: this.plan.slice(1).flatMap(({ name, isOn }) => (isOn ? name : [])) };
  }

  /** With the usual pipeline. Nothing while the program has errors or is being checked. */
  get compilation(): Compilation | undefined {
    const { program, device } = this.#workbench;
    if (!program?.isCurrent || !program.entry || !device || program.checked.diagnostics.some(isError)) return undefined;
    return { path: program.path, backend: device.backend };
  }

  /** Keeps the remarks current, but never compiles while a run is being timed. */
  follow(): void {
    const { editing, runs } = this.#workbench;
    const isBusy = $derived(runs.progress !== undefined);
    $effect(() => {
      const { compilation } = this;
      const { revision } = editing;
      if (!compilation || isBusy || !(editing.settings.showsRemarks || this.#workbench.panel === "compiler")) return;
      let isCurrent = true;
      const ask = async () => {
        const remarks = await request("remarks", compilation).catch(() => []);
        if (isCurrent) this.#said = { path: compilation.path, revision, remarks };
      };
      const timer = setTimeout(() => void ask(), pauseMs);
      return () => {
        isCurrent = false;
        clearTimeout(timer);
      };
    });
  }

  /** Runs the usual pipeline and then the changed one, and compares the two. */
  async runAndCompare(): Promise<void> {
    const workbench = this.#workbench;
    const { runs } = workbench;
    await workbench.run({ toolchain: undefined });
    const usual = runs.shown?.run.id;
    if (runs.failure) return;
    await workbench.run({ toolchain: undefined, passes: this.choice });
    if (!runs.shown || runs.failure) return;
    await runs.show(runs.shown.run.id, usual);
    workbench.panel = "compare";
  }

  /** Lights expressions of the text as it stands, and scrolls to the first. */
  async point(sources: readonly SourceRange[]): Promise<void> {
    const [first] = sources;
    if (!first || isPrelude(first.file)) return;
    const { view } = await this.#workbench.documents.open(first.file);
    light(
      view,
      sources.filter(({ file }) => file === first.file),
    );
  }
}
