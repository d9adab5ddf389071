/** The kernels of the run on show, as the table and the charts see them, and their part in the one selection. */
import type { SourceExpression } from "../../compiler/program-map.ts";
import type { Group } from "../../profiles/analysis/shapes.ts";
import type { KernelRow } from "../../profiles/kernel-text.ts";
import type { ShownRun } from "../state/runs.svelte.ts";
import type { Workbench } from "../state/workbench.svelte.ts";

export const groupings = ["Kernel", "Function", "Kind"] as const;
export type Grouping = (typeof groupings)[number];

export class KernelView {
  readonly shown: ShownRun;
  /** In the order of the run's kernels. */
  readonly rows: readonly KernelRow[];
  /** Absent if each kernel stands by itself. */
  readonly groups: readonly Group[] | undefined;
  readonly grouping: Grouping;
  readonly #workbench: Workbench;

  constructor(workbench: Workbench, shown: ShownRun, grouping: Grouping) {
    const { run, analysis } = shown;
    this.#workbench = workbench;
    this.shown = shown;
    this.grouping = grouping;
    this.rows = run.kernels.map((kernel, at) => ({ ...kernel, rates: analysis.rates[at] }));
    this.groups = { Kernel: undefined, Function: analysis.groups.function, Kind: analysis.groups.kind }[grouping];
  }

  get selected(): KernelRow | undefined {
    return this.rows.find((row) => this.isSelected(row));
  }

  isSelected({ position }: KernelRow): boolean {
    return position === this.#workbench.selection?.kernel?.position;
  }

  /** Lights all of the kernel's expressions, or only the one given. */
  select(row: KernelRow, source?: SourceExpression): void {
    const at = this.rows.indexOf(row);
    const kernel = this.shown.run.kernels[at];
    const all = [...kernel.sources, ...this.shown.analysis.kernelLines[at].map((line) => line.source)];
    this.#workbench.select({ kernel, sources: source ? [source] : all, origin: "panel" });
  }

  reveal(source: SourceExpression): void {
    this.#workbench.select({ sources: [source], origin: "panel" });
  }

  /** A kernel that was chosen elsewhere lights the costliest group that it is in. */
  isGroupSelected(group: Group): boolean {
    const chosen = this.groups?.find((each) => each === this.#workbench.selection?.row);
    return (
      group === (chosen ?? this.groups?.find(({ kernels }) => kernels.some((at) => this.isSelected(this.rows[at]))))
    );
  }

  selectGroup(group: Group): void {
    const kernels = group.kernels.map((at) => this.shown.run.kernels[at]);
    const mains = this.grouping === "Kind" ? kernels.flatMap(({ sources }) => sources.slice(0, 1)) : [];
    const sources = [...(group.source ? [group.source] : []), ...mains];
    this.#workbench.select({ kernel: kernels[0], row: group, sources, origin: "panel" });
  }

  /** A group has the colour of its costliest kernel. */
  colourOfGroup({ kernels }: Group): string {
    return this.shown.colourOf(this.rows[kernels[0]]);
  }
}
