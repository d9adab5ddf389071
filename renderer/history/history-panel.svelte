<!-- The time of the run on show among those of the same work, over runs, commits or compilers. -->
<script lang="ts">
  import { formatDuration, plural } from "../../profiles/format.ts";
  import type { Grouping, ProgramStep } from "../../profiles/history/shapes.ts";
  import { describeCauses, describeChange } from "../../profiles/history-text.ts";
  import { request } from "../bridge.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import { Preference } from "../state/preference.svelte.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Chart from "../widgets/chart.svelte";
  import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";
  import Empty from "../widgets/empty.svelte";
  import Segments from "../widgets/segments.svelte";
  import Split from "../widgets/split.svelte";
  import Table from "../widgets/table.svelte";
  import { kernelChart, totalChart, type KernelLine } from "./history-chart.ts";

  const { workbench, shown }: { workbench: Workbench; shown: ShownRun } = $props();

  const groupings = { Runs: "run", Commits: "commit", Compilers: "compiler" } satisfies Record<string, Grouping>;
  const ranges = { "Last 30": 30, "Last 200": 200, All: undefined };
  const mostLines = 8;
  const namesOf = <Name extends string>(choices: Record<Name, unknown>) => Object.keys(choices) as Name[];

  const grouping = new Preference<keyof typeof groupings>("history grouping", "Runs");
  const range = new Preference<keyof typeof ranges>("history range", "All");
  const subject = new Preference<"Total" | "Each kernel">("history subject", "Total");

  const answer = new Answer(
    () => {
      // Any change to the store refreshes the list.
      void workbench.runs.list;
      return request("history", { run: shown.run.id, by: groupings[grouping.value], last: ranges[range.value] });
    },
    { showsFailure: true },
  );
  const history = $derived(answer.value);

  const points = $derived(history?.points ?? []);
  const marked = $derived(points.findIndex(({ run }) => run === shown.run.id));

  const kernelOf = ({ name, identity }: { name: string; identity: string }) =>
    shown.run.kernels.find((kernel) => kernel.identity === identity) ??
    shown.run.kernels.find((kernel) => kernel.name === name);
  /** A kernel that the run on show lacks takes a colour from the end, where that run's are least likely to be. */
  const kernels = $derived.by(() => {
    let spare = 0;
    return (history?.kernels ?? []).map((line): KernelLine => {
      const kernel = kernelOf(line);
      return { ...line, colour: kernel ? shown.colourOf(kernel) : `var(--kernel-${9 - (spare++ % 10)})` };
    });
  });
  const chosen = $derived.by(() => {
    const { kernel, row } = workbench.selection ?? {};
    return kernels.find((line) => (kernel ? kernelOf(line) === kernel : line === row));
  });
  const lines = $derived(kernels.filter((line, rank) => rank < mostLines || line === chosen));

  function choose(line: KernelLine) {
    const kernel = kernelOf(line);
    if (kernel) workbench.selectKernel(kernel);
    else workbench.select({ row: line, sources: [], origin: "panel" });
  }

  async function compare({ before, after }: ProgramStep) {
    await workbench.openRun(after, before);
    workbench.panel = "compare";
  }

  const toneOf = (speedup: number) => (speedup > 1 ? "faster" : "slower");
  const stepColumns: Column<ProgramStep>[] = [
    figureColumn(
      "Step at",
      ({ at }) => at,
      (at) => points[at].label.replace(/–.*/, ""),
    ),
    {
      ...figureColumn("Change", ({ speedup }: ProgramStep) => speedup, describeChange),
      tone: ({ speedup }) => toneOf(speedup),
    },
    { title: "With", text: describeCauses },
    noteColumn("Most in", ({ kernel }) => kernel ?? ""),
  ];

  const timeText = (us: number) => (us < 0 ? "–" : formatDuration(us));
  const kernelColumns: Column<KernelLine>[] = [
    { title: "Kernel", text: ({ name }) => name },
    figureColumn("First", ({ timesUs }) => timesUs[0] ?? -1, timeText),
    figureColumn("Latest", ({ timesUs }) => timesUs.at(-1) ?? -1, timeText),
    {
      title: "Last step",
      text: ({ steps }) =>
        steps
          .slice(-1)
          .map(({ at, speedup }) => `${describeChange(speedup)} at ${points[at].label}`)
          .join(),
      tone: ({ steps }) => steps.map(({ speedup }) => toneOf(speedup)).at(-1),
    },
  ];

  const howToGetMore = {
    Runs: "Run it again on the same input and device, and its times are charted here.",
    Commits: "Run the program from more than one git commit, on the same input and device.",
    Compilers: "Run this source with another compiler, on the same input and device.",
  };
</script>

<div class="history">
  <div class="bar">
    <Segments
      label="Chart"
      items={["Total", "Each kernel"]}
      selected={subject.value}
      onselect={(it) => (subject.value = it)}
    />
    <Segments
      label="Over"
      items={namesOf(groupings)}
      selected={grouping.value}
      onselect={(it) => (grouping.value = it)}
    />
    <Segments label="Range" items={namesOf(ranges)} selected={range.value} onselect={(it) => (range.value = it)} />
    {#if history}
      <span class="dim">
        {[plural(history.runCount, "run"), shown.run.inputLabel, shown.run.device].filter(Boolean).join(" · ")}
      </span>
    {/if}
    <button class="link" disabled={shown.run.status !== "finished"} onclick={() => workbench.catalogue.obey("pin-run")}>
      {shown.run.isPinned ? `Unpin #${shown.run.id}` : `Pin #${shown.run.id} as the baseline`}
    </button>
  </div>
  {#if answer.failure}
    <Empty title="The history cannot be read">{answer.failure}</Empty>
  {:else if history && points.length < 2}
    <Empty title="No history yet">{howToGetMore[grouping.value]}</Empty>
  {:else if history}
    {const isTotal = $derived(subject.value === "Total")}
    <Split name="history" initial={0.62}>
      {#snippet first()}
        <Chart
          label="{isTotal ? 'Time' : 'Kernel times'} over {grouping.value.toLowerCase()}"
          option={isTotal ? totalChart(history!, marked) : kernelChart(history!, marked, lines, chosen)}
          onvalue={(at) => at in points && workbench.openRun(points[at].run)}
        />
      {/snippet}
      {#snippet second()}
        {#if !isTotal}
          <Table
            label="Kernels over time"
            columns={kernelColumns}
            rows={kernels}
            sortedBy="Latest"
            colour={({ colour }) => colour}
            isSelected={(line) => line === chosen}
            onselect={choose}
          />
        {:else if history!.steps.length > 0}
          <Table
            label="Steps"
            columns={stepColumns}
            rows={history!.steps}
            sortedBy="Step at"
            hint={({ before, after }) => `Compare #${after} with #${before}`}
            isSelected={({ after }) => after === shown.run.id}
            onselect={compare}
          />
        {:else}
          <Empty title="No steps">
            The time has not changed by more than its noise. Click a point to open its run.
          </Empty>
        {/if}
      {/snippet}
    </Split>
  {/if}
</div>

<style>
  .history {
    display: grid;
    grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
    height: 100%;
  }
  .bar {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 4px 12px;
    border-bottom: 1px solid var(--line);
    white-space: nowrap;
  }
  span {
    overflow: hidden;
    text-overflow: ellipsis;
  }
  .link {
    margin-left: auto;
  }
  .link:disabled {
    display: none;
  }
</style>
