/** The state of the code panes, and the commands that trace and check. */
import { untrack } from "svelte";
import type { InspectCommand } from "../../electron/bridge.ts";
import type { TraceForm } from "../../electron/inspect-requests.ts";
import type { CheckOutcome } from "../../profiles/checks/report.ts";
import type { Pane } from "../../profiles/code/listing.ts";
import { request } from "../bridge.ts";
import { asEditorText, changesBetween } from "../editor/places.ts";
import type { Document } from "../state/document.svelte.ts";
import type { Workbench } from "../state/workbench.svelte.ts";
import type { Focus } from "./lighting.ts";

export interface Draft {
  /** The run whose program and input it is for. */
  readonly run: number;
  readonly pane: Pane;
  readonly title: string;
  text: string;
  /** The text that a run has, and that closing would therefore not lose. */
  stored: string;
}

/** Typing moves the cursor too, and must not wait for the panes. */
const cursorDelayMs = 60;

export class Inspection {
  /** A dumped file, which the panes show in place of the run's code. */
  file: string | undefined = $state();
  focus: Focus = $state.raw({});
  /** Kernels that are being edited. They outlast the runs that are made of them. */
  draft: Draft | undefined = $state.raw();
  isAskingWhatToTrace = $state(false);
  /** What the trace that is being asked about will keep, if not all. */
  partToTrace: TraceForm["filter"] = $state.raw();
  check: CheckOutcome | undefined = $state.raw();
  isChecking = $state(false);

  readonly #workbench: Workbench;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  /** Keeps the focus on the selection and the cursor, for as long as the calling component lives. */
  follow(): void {
    const workbench = this.#workbench;
    $effect(() => {
      const { selection } = workbench;
      if (!selection || selection.origin === "panel")
        this.focus = { source: selection?.kernel ? undefined : selection?.sources.at(0) };
    });
    $effect(() => {
      const { active } = workbench.documents;
      if (active?.cursor === undefined || !untrack(() => active.view.hasFocus)) return;
      const timer = setTimeout(() => this.#focusOnCursor(active), cursorDelayMs);
      return () => clearTimeout(timer);
    });
  }

  async obey(command: Exclude<InspectCommand, "run-with-counters">): Promise<void> {
    if (command === "trace") this.isAskingWhatToTrace = true;
    else await (command === "check" ? this.runCheck() : this.openFile());
  }

  async openFile(): Promise<void> {
    const path = await request("chooseCodeFile");
    if (path === undefined) return;
    await request("panes", path);
    this.file = path;
    this.#workbench.editing.show("inspector");
  }

  async edit(run: number, pane: Pane, title: string): Promise<void> {
    const text = await request("editableCode", run, pane);
    this.draft ??= { run, pane, title, text, stored: text };
  }

  runDraft(draft: Draft): Promise<void> {
    return this.#workbench.record(
      () => Promise.resolve(draft.text),
      async (text) => {
        const outcome = await request("recordEdited", draft.run, text);
        if (outcome.ok) draft.stored = text;
        return outcome;
      },
    );
  }

  trace(form: TraceForm): Promise<void> {
    this.#workbench.editing.show("panels");
    return this.#workbench.record(
      () => Promise.resolve(form),
      (filled) => request("trace", filled),
    );
  }

  /** Checks the command, or else the program and input in the toolbar. */
  async runCheck(form?: TraceForm): Promise<void> {
    const workbench = this.#workbench;
    const { program, runs } = workbench;
    if (runs.progress || (!form && !program)) return;
    workbench.panel = "check";
    workbench.editing.show("panels");
    [this.isChecking, this.check] = [true, undefined];
    const prepare = async () => {
      const device = await workbench.foundLocalDevice();
      return { backend: device?.backend ?? "opencl", wanted: await program?.runRequest(device) };
    };
    await runs
      .occupy(prepare, async ({ backend, wanted }) => {
        this.check = await (form ? request("sanitizeCommand", form, backend) : wanted && request("sanitize", wanted));
      })
      .finally(() => (this.isChecking = false));
  }

  #focusOnCursor({ path, text, cursor }: Document): void {
    const recorded = this.#workbench.runs.shown?.texts[path];
    if (recorded === undefined) return;
    const original = asEditorText(recorded);
    const offset = changesBetween(text.toString(), original.toString()).mapPos(Math.min(cursor, text.length));
    const { number: line, from } = original.lineAt(offset);
    const column = offset - from + 1;
    this.focus = { source: { file: path, line, column, endLine: line, endColumn: column } };
  }
}
