/** The gutter that shows what each source line cost, and which kernels it became. */
import { RangeSet } from "@codemirror/state";
import { gutter, GutterMarker, type EditorView } from "@codemirror/view";
import type { SourceRange } from "../../compiler/syntax/source.ts";
import type { LineCost } from "../../profiles/analysis/shapes.ts";
import { formatCount, formatDuration, formatShare, roughly } from "../../profiles/format.ts";
import type { KernelStatistics } from "../../profiles/run.ts";
import { markLayer } from "../editor/code-view.ts";
import type { Extent } from "../editor/places.ts";
import type { ShownRun } from "../state/runs.svelte.ts";

const mostStripes = 3;
/** A line with less of the kernels' time has stripes and no figure. */
const leastShare = 0.001;
/** A shorter bar would look like a speck. */
const leastBar = 0.04;

class CostMarker extends GutterMarker {
  readonly #cost: LineCost;
  readonly #shown: ShownRun;

  constructor(cost: LineCost, shown: ShownRun) {
    super();
    this.#cost = cost;
    this.#shown = shown;
  }

  /** Costliest first. */
  get kernels(): KernelStatistics[] {
    return this.#cost.kernels.map(({ kernel }) => this.#shown.run.kernels[kernel]);
  }

  override toDOM(): HTMLElement {
    const { selfUs, totalUs, isEstimate } = this.#cost;
    const wholeUs = this.#shown.analysis.flame.us;
    const onlyCalls = selfUs < leastShare * wholeUs;
    const us = onlyCalls ? totalUs : selfUs;
    const marker = document.createElement("div");
    marker.title = this.#hint(wholeUs);
    marker.textContent = us < leastShare * wholeUs ? "" : roughly(formatDuration(us), isEstimate);
    marker.classList.toggle("calls", onlyCalls);
    marker.style.setProperty("--share", `${selfUs < leastBar * wholeUs ? 0 : (100 * selfUs) / wholeUs}%`);
    const stripes = marker.appendChild(document.createElement("span"));
    for (const kernel of this.kernels.slice(0, mostStripes)) {
      stripes.appendChild(document.createElement("i")).style.background = this.#shown.colourOf(kernel);
    }
    return marker;
  }

  #hint(wholeUs: number): string {
    const { selfUs, totalUs, operations, isEstimate, kernels } = this.#cost;
    const time = (us: number) => `${formatDuration(us)} (${formatShare(us / wholeUs)})`;
    const part = ({ kernel, us }: LineCost["kernels"][number]) => {
      const { name, totalUs: whole } = this.#shown.run.kernels[kernel];
      return `${name}: ${us < 0.9999 * whole ? `≈${formatDuration(us)} of ` : ""}${formatDuration(whole)}`;
    };
    return [
      selfUs > 0 && `This line: ${time(selfUs)}${operations ? `, for ${formatCount(operations)} operations` : ""}`,
      totalUs > 1.001 * selfUs && `With the functions that it calls: ${time(totalUs)}`,
      ...kernels.slice(0, 10).map(part),
      isEstimate && "≈ A fused kernel's time is divided among its lines by an estimate of their work.",
    ]
      .filter(Boolean)
      .join("\n");
  }
}

const costs = markLayer(RangeSet.of<CostMarker>([]));

export const costGutter = [
  costs.field,
  gutter({ class: "cm-cost-gutter", markers: (view) => view.state.field(costs.field) }),
];

export function showCosts(
  view: EditorView,
  shown: ShownRun | undefined,
  locate: (range: SourceRange) => Extent | undefined,
): void {
  /** Edits may have joined lines. The costliest comes first, and stays. */
  const byLine = new Map<number, CostMarker>();
  for (const cost of shown?.analysis.lines ?? []) {
    const found = locate(cost.source);
    const from = found && view.state.doc.lineAt(found.from).from;
    if (shown && from !== undefined && !byLine.has(from)) byLine.set(from, new CostMarker(cost, shown));
  }
  const marks = [...byLine].map(([from, marker]) => marker.range(from));
  costs.set(view, RangeSet.of(marks, true));
}

/** The kernels that come from the line at an offset, costliest first. */
export function kernelsAt({ state }: EditorView, offset: number): KernelStatistics[] {
  const { from, to } = state.doc.lineAt(offset);
  const found: KernelStatistics[] = [];
  state.field(costs.field).between(from, to, (_from, _to, { kernels }) => void found.push(...kernels));
  return found;
}
