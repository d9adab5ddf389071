<!-- Each kernel's time in two runs, as a table and a chart. -->
<script lang="ts">
  import { formatDuration } from "../../profiles/format.ts";
  import type { Comparison, KernelPair } from "../../profiles/run.ts";
  import { formatCount, formatFactor } from "../labels.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";
  import Split from "../widgets/split.svelte";
  import Table from "../widgets/table.svelte";
  import TimeBars from "../widgets/time-bars.svelte";

  const { workbench, shown, comparison }: { workbench: Workbench; shown: ShownRun; comparison: Comparison } = $props();

  /** A kernel's time comes from one traced repetition, so a smaller change is not coloured as if it meant something. */
  const noticeableRatio = 1.1;

  const nameOf = ({ before, after }: KernelPair) => (after ?? before)?.name ?? "";
  const changeUs = ({ before, after }: KernelPair) => (after?.totalUs ?? 0) - (before?.totalUs ?? 0);
  const signed = (us: number) => `${us < 0 ? "−" : "+"}${formatDuration(Math.abs(us))}`;

  function outcomeOf({ before, after }: KernelPair): string {
    if (!before || !after) return before ? "removed" : "added";
    if (before.totalUs === 0 || after.totalUs === 0 || before.totalUs === after.totalUs) return "";
    return `${formatFactor(before.totalUs / after.totalUs)} ${after.totalUs < before.totalUs ? "faster" : "slower"}`;
  }

  function toneOf({ before, after }: KernelPair) {
    const speedup = (before?.totalUs ?? 0) / (after?.totalUs ?? 0);
    return speedup > noticeableRatio ? "faster" : speedup < 1 / noticeableRatio ? "slower" : "dim";
  }

  const timeColumn = (title: string, side: "before" | "after"): Column<KernelPair> => ({
    title,
    figure: (pair) => pair[side]?.totalUs ?? 0,
    text: (pair) => (pair[side] ? formatDuration(pair[side].totalUs) : "–"),
  });

  const launchesOf = ({ before, after }: KernelPair) =>
    [...new Set([before, after].flatMap((kernel) => (kernel ? formatCount(kernel.launches) : [])))].join(" → ");

  const columns: Column<KernelPair>[] = [
    { title: "Kernel", text: nameOf },
    { title: "Launches", text: launchesOf, figure: ({ before, after }) => (after ?? before)?.launches ?? 0 },
    timeColumn("Before", "before"),
    timeColumn("After", "after"),
    { ...figureColumn("Change", changeUs, signed), tone: toneOf },
    { ...noteColumn("Outcome", outcomeOf), tone: toneOf },
  ];

  const describe = (pair: KernelPair) =>
    [
      `${nameOf(pair)}: ${outcomeOf(pair) || "unchanged"}`,
      pair.before && `#${comparison.before.id}: ${formatDuration(pair.before.totalUs)}`,
      pair.after && `#${comparison.after.id}: ${formatDuration(pair.after.totalUs)}`,
      pair.matchedBy === "source" && `Paired with ${pair.before?.name} by a guess from the source`,
    ]
      .filter(Boolean)
      .join("\n");

  const colour = ({ after }: KernelPair) => (after ? shown.colourOf(after) : "var(--kernel-none)");

  function isSelected(pair: KernelPair) {
    const { selection } = workbench;
    return pair.after ? pair.after.identity === selection?.kernel?.identity : pair === selection?.row;
  }

  function onselect(pair: KernelPair) {
    const kernel = shown.run.kernels.find(({ identity }) => identity === pair.after?.identity);
    if (kernel) workbench.selectKernel(kernel);
    else workbench.select({ row: pair, sources: [], origin: "panel" });
  }
</script>

<Split name="comparison table" initial={0.54}>
  {#snippet first()}
    <Table
      label="Kernels compared"
      {columns}
      rows={comparison.kernels}
      sortedBy="After"
      {colour}
      hint={describe}
      {isSelected}
      {onselect}
    />
  {/snippet}
  {#snippet second()}
    <TimeBars
      label="Time per kernel in both runs"
      items={comparison.kernels}
      rowOf={(pair) => ({
        name: nameOf(pair),
        colour: colour(pair),
        timesUs: [pair.before?.totalUs, pair.after?.totalUs],
        isSelected: isSelected(pair),
        hint: describe(pair),
      })}
      {onselect}
    />
  {/snippet}
</Split>
