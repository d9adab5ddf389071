<!-- What a check found, and how each kernel reaches its buffers. -->
<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import CircleX from "@lucide/svelte/icons/circle-x";
  import { describePlace, describeShape, isWasteful } from "../../profiles/check-text.ts";
  import type { AccessPattern, CheckReport, Finding, Place } from "../../profiles/checks/report.ts";
  import { locator } from "../editor/places.ts";
  import { fileName, formatCount, formatShare, plural } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { figureColumn, noteColumn, type Column } from "../widgets/columns.ts";
  import List from "../widgets/list.svelte";
  import Split from "../widgets/split.svelte";
  import Table from "../widgets/table.svelte";
  import WarpPlot from "./warp-plot.svelte";

  const { workbench, report }: { workbench: Workbench; report: CheckReport } = $props();

  const { tool, path, inputLabel, findings, patterns, stop, notes } = $derived(report);
  let finding: Finding | undefined = $state.raw();
  let pattern = $derived(patterns.find(isWasteful) ?? patterns.at(0));

  const { shown } = $derived(workbench.runs);
  const kernelNamed = (name: string) =>
    shown?.run.path === path ? shown.run.kernels.find((it) => it.name === name) : undefined;
  function colourOf({ kernel: name }: AccessPattern) {
    const kernel = kernelNamed(name);
    return (kernel && shown?.colourOf(kernel)) ?? "var(--kernel-none)";
  }

  async function reveal(name: string, place: Place | undefined) {
    const kernel = kernelNamed(name);
    workbench.selection = kernel && { kernel, sources: [], origin: "panel" };
    const source = place?.source;
    const checked = source && report.texts[source.file];
    if (!source || checked === undefined) return;
    const { view } = await workbench.documents.open(source.file);
    const found = locator(checked, view.state.doc)(source);
    if (found) view.dispatch({ selection: { anchor: found.from, head: found.to }, scrollIntoView: true });
  }

  const columns: readonly Column<AccessPattern>[] = [
    { title: "Kernel", text: ({ kernel }) => kernel },
    { title: "Buffer", text: ({ buffer }) => buffer },
    noteColumn("Access", ({ kind, bytes }) => `${kind} ${bytes} B`),
    figureColumn("Count", ({ count }) => count, formatCount, "By all threads of one launch"),
    { title: "Pattern", text: describeShape, tone: (row) => (isWasteful(row) ? "slower" : undefined) },
    figureColumn("Used", ({ efficiency }) => efficiency, formatShare, "Of the 32-byte sectors that a warp fetches"),
    noteColumn("Source", ({ place }) => describePlace(place)),
  ];
</script>

{#snippet first()}
  <p class="verdict">
    {#if findings.length > 0 || stop}<CircleX size={14} color="var(--error)" />{:else}<CircleCheck
        size={14}
        color="var(--good)"
      />{/if}
    <b>{findings.length > 0 ? plural(findings.length, "problem") : "No invalid access or race"}</b>
    <span class="dim">found by {tool} in {fileName(path)}{inputLabel && `, with ${inputLabel}`}</span>
  </p>
  {#if findings.length > 0}
    <List
      label="Findings"
      items={findings}
      isSelected={(it) => it === finding}
      onselect={(it) => reveal((finding = it).kernel, it.places.at(0))}
    >
      {#snippet option({ message, kernel, count, example, places })}
        <b>{message}</b>
        <span class="dim">{kernel && `in ${kernel}, `}{plural(count, "time")}{example && `, first by ${example}`}</span>
        {#each places as place, position (position)}
          <div class="place"><span class="link">{describePlace(place)}</span><code class="dim">{place.code}</code></div>
        {/each}
      {/snippet}
    </List>
  {/if}
  {#if stop}<pre class="dim">The check stopped early. {stop}</pre>{/if}
  {#if patterns.length > 0}
    <Table
      label="Access patterns"
      {columns}
      rows={patterns}
      sortedBy="Count"
      colour={colourOf}
      hint={({ place }) => place.code ?? ""}
      isSelected={(row) => row === pattern}
      onselect={(row) => reveal((pattern = row).kernel, row.place)}
    />
  {/if}
  {#each notes as note, at (at)}<p class="dim note">{note}</p>{/each}
{/snippet}

{#snippet second()}
  {#if pattern}<WarpPlot {pattern} colour={kernelNamed(pattern.kernel) ? colourOf(pattern) : "var(--accent)"} />{/if}
{/snippet}

{#if pattern}<Split name="access patterns" initial={0.66} {first} {second} />{:else}{@render first()}{/if}

<style>
  p,
  pre {
    margin: 7px 12px;
  }
  .verdict {
    display: flex;
    align-items: center;
    gap: 6px;
    white-space: nowrap;
  }
  .verdict > :global(svg) {
    flex: none;
  }
  .verdict span,
  .place code {
    overflow: hidden;
    text-overflow: ellipsis;
  }
  b {
    font-weight: 550;
  }
  .place {
    display: flex;
    gap: 10px;
    white-space: nowrap;
  }
  .place code {
    font-size: 11.5px;
  }
  pre,
  .note {
    white-space: pre-wrap;
    user-select: text;
  }
</style>
