/** What is in sight and what is chosen in one run's timeline. It outlives the panel. */
import { matchesSearch } from "../../profiles/timeline-text.ts";
import type { Outline, Slice, SlicePlace, Span, Subject } from "../../profiles/timeline/shapes.ts";
import { request } from "../bridge.ts";
import type { ShownRun } from "../state/runs.svelte.ts";
import type { Selection, Workbench } from "../state/workbench.svelte.ts";
import { Viewport } from "./viewport.svelte.ts";

const opened = new WeakMap<ShownRun, Promise<TimelineState>>();

export function timelineOf(workbench: Workbench, shown: ShownRun): Promise<TimelineState> {
  const open = async () => new TimelineState(workbench, shown, await request("timelineOutline", shown.run.id));
  if (!opened.has(shown)) opened.set(shown, open());
  return opened.get(shown)!;
}

const tones = {
  ...{ wait: "warning", allocation: "keyword", range: "accent", copy: "type", fill: "type" },
  ...{ kernel: "kernel-none", "set-up": "text-dim" },
};

function isPartOf(selection: Selection, subject: Subject): boolean {
  const { kernel, site, source } = subject;
  if (selection.row === subject) return true;
  if (selection.kernel) return kernel === selection.kernel.position;
  if (selection.site !== undefined) return selection.site >= 0 && site === selection.site;
  return selection.sources.some(({ file, line }) => file === source?.file && line === source.line);
}

export class TimelineState {
  readonly id: number;
  readonly outline: Outline;
  readonly viewport: Viewport;
  search = $state("");
  /** What the statistics are of, if not the whole. */
  range: Span | undefined = $state.raw();
  slice: Slice | undefined = $state.raw();
  readonly #workbench: Workbench;
  readonly #shown: ShownRun;
  readonly #kernels;

  /** For each subject, whether the search finds it, or else whether it belongs to the window's selection. */
  readonly isLit: readonly boolean[] = $derived.by(() => {
    const words = this.search.trim();
    const { selection } = this.#workbench;
    return this.outline.subjects.map((subject) =>
      words ? matchesSearch(subject, words) : selection !== undefined && isPartOf(selection, subject),
    );
  });

  readonly lit: readonly number[] = $derived(this.isLit.flatMap((isLit, subject) => (isLit ? subject : [])));

  constructor(workbench: Workbench, shown: ShownRun, outline: Outline) {
    this.#workbench = workbench;
    this.#shown = shown;
    this.#kernels = Object.fromEntries(shown.run.kernels.map((kernel) => [kernel.position, kernel]));
    this.id = shown.run.id;
    this.outline = outline;
    this.viewport = new Viewport(outline.span);
  }

  /** As CSS. */
  colourOf(subject: Subject): string {
    const kernel = this.#kernelOf(subject);
    if (kernel) return this.#shown.colourOf(kernel);
    if (subject.activity === "idle") return subject.site === undefined ? "var(--text-faint)" : "var(--error)";
    return `var(--${tones[subject.activity]})`;
  }

  select(subject: Subject): void {
    const kernel = this.#kernelOf(subject);
    const sources = subject.source ? [subject.source] : [];
    if (kernel) this.#workbench.selectKernel(kernel);
    else this.#workbench.select({ row: subject, site: subject.site, sources, origin: "panel" });
  }

  clear(): void {
    this.slice = this.range = this.#workbench.selection = undefined;
  }

  async choose(place: SlicePlace): Promise<void> {
    this.#take(await request("timelineSlice", this.id, { lane: place.lane, position: place.position }));
  }

  /** Goes to a neighbour of the chosen slice in its lane, or to the first slice in sight if there is none. */
  async step(by: 1 | -1): Promise<void> {
    const { slice, id, outline, viewport } = this;
    const next = slice
      ? request("timelineSlice", id, { lane: slice.lane, position: slice.position + by })
      : request("findSlice", id, [...outline.subjects.keys()], viewport.fromUs, false);
    this.#goTo(await next);
  }

  /** Goes to the next slice of what is lit. */
  async find(by: 1 | -1): Promise<void> {
    const timeUs = this.slice?.fromUs ?? this.viewport.fromUs;
    this.#goTo(await request("findSlice", this.id, this.lit, timeUs, by < 0));
  }

  #goTo(slice: Slice | undefined): void {
    this.#take(slice);
    if (slice) this.viewport.reveal(slice);
  }

  #take(slice: Slice | undefined): void {
    if (!slice || this.#workbench.runs.shown !== this.#shown) return;
    this.slice = slice;
    this.select(this.outline.subjects[slice.subject]);
  }

  #kernelOf({ kernel }: Subject) {
    return kernel === undefined ? undefined : this.#kernels[kernel];
  }
}
