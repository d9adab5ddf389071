/** The gutter that shows which kernels a source line became, and what they cost. */
import { RangeSet, type Text } from "@codemirror/state";
import { gutter, GutterMarker, type EditorView } from "@codemirror/view";
import type { SourceRange } from "../../compiler/syntax/source.ts";
import { formatDuration } from "../../profiles/format.ts";
import type { KernelStatistics } from "../../profiles/run.ts";
import type { Colouring } from "../state/kernel-colours.ts";
import { markLayer } from "./code-view.ts";
import type { Extent } from "./places.ts";

const mostStripes = 3;

class LineCost extends GutterMarker {
  /** Costliest first. */
  readonly kernels = new Set<KernelStatistics>();
  /** Of the kernels whose main expression starts on the line. */
  totalUs: number | undefined;
  readonly #colourOf: Colouring;

  constructor(colourOf: Colouring) {
    super();
    this.#colourOf = colourOf;
  }

  override toDOM(): HTMLElement {
    const kernels = [...this.kernels];
    const marker = document.createElement("div");
    marker.title = kernels.map(({ name, totalUs }) => `${name}: ${formatDuration(totalUs)}`).join("\n");
    marker.textContent = this.totalUs === undefined ? "" : formatDuration(this.totalUs);
    const stripes = marker.appendChild(document.createElement("span"));
    for (const kernel of kernels.slice(0, mostStripes)) {
      stripes.appendChild(document.createElement("i")).style.background = this.#colourOf(kernel);
    }
    return marker;
  }
}

const costs = markLayer(RangeSet.of<LineCost>([]));

export const kernelGutter = [
  costs.field,
  gutter({ class: "cm-cost-gutter", markers: (view) => view.state.field(costs.field) }),
];

function costMarks(text: Text, kernels: readonly KernelStatistics[], colourOf: Colouring, locate: Locate) {
  const byLine = new Map<number, LineCost>();
  for (const kernel of kernels) {
    for (const [position, source] of kernel.sources.entries()) {
      const found = locate(source);
      if (!found) continue;
      const { from } = text.lineAt(found.from);
      const cost = byLine.get(from) ?? new LineCost(colourOf);
      byLine.set(from, cost);
      cost.kernels.add(kernel);
      if (position === 0) cost.totalUs = (cost.totalUs ?? 0) + kernel.totalUs;
    }
  }
  return [...byLine].map(([from, cost]) => cost.range(from));
}

type Locate = (range: SourceRange) => Extent | undefined;

export function showCosts(
  view: EditorView,
  run: { readonly kernels: readonly KernelStatistics[]; readonly colourOf: Colouring } | undefined,
  locate: Locate,
): void {
  costs.set(view, RangeSet.of(run ? costMarks(view.state.doc, run.kernels, run.colourOf, locate) : [], true));
}

/** The kernels that come from the line at an offset, costliest first. */
export function kernelsAt({ state }: EditorView, offset: number): KernelStatistics[] {
  const { from, to } = state.doc.lineAt(offset);
  const found: KernelStatistics[] = [];
  state.field(costs.field).between(from, to, (_from, _to, { kernels }) => void found.push(...kernels));
  return found;
}
