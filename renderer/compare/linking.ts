/** Ties a group of kernels from several runs to the window's selection, through those of the run on show. */
import type { ShownRun } from "../state/runs.svelte.ts";
import type { Workbench } from "../state/workbench.svelte.ts";

/** `after` names its kernels in the run on show, costliest first. */
type Group = { readonly after: readonly string[] };

export interface Link<Item = Group> {
  /** Nothing if the run on show has no part in it. */
  readonly colour: (item: Item) => string | undefined;
  readonly isSelected: (item: Item) => boolean;
  readonly select: (item: Item) => void;
}

export function linkKernels<Item extends object>(
  workbench: Workbench,
  shown: ShownRun | undefined,
  namesOf: (item: Item) => readonly string[],
): Link<Item> {
  const kernelOf = (item: Item) => shown?.run.kernels.find(({ name }) => name === namesOf(item)[0]);
  return {
    colour(item) {
      const kernel = kernelOf(item);
      return kernel && shown?.colourOf(kernel);
    },
    isSelected(item) {
      const { kernel, row } = workbench.selection ?? {};
      return kernel ? namesOf(item).includes(kernel.name) : row === item;
    },
    select(item) {
      const kernel = kernelOf(item);
      if (kernel) workbench.selectKernel(kernel);
      else workbench.select({ row: item, sources: [], origin: "panel" });
    },
  };
}

export const linkMatches = (workbench: Workbench, shown: ShownRun): Link =>
  linkKernels(workbench, shown, ({ after }: Group) => after);
