<!-- The code that the run on show was made of, in one pane or two; or a dumped file; or kernels being edited. -->
<script lang="ts">
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import Rows from "@lucide/svelte/icons/rows-2";
  import X from "@lucide/svelte/icons/x";
  import type { OfferedPane } from "../../profiles/code/listing.ts";
  import { messageOf, request } from "../bridge.ts";
  import { Preference } from "../state/preference.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Split from "../widgets/split.svelte";
  import CodePane from "./code-pane.svelte";
  import KernelEditor from "./kernel-editor.svelte";
  import ToolButton from "./tool-button.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { inspection } = $derived(workbench);
  $effect(() => inspection.follow());

  const isSplit = new Preference("two code panes", false);
  const subject = $derived(inspection.file ?? workbench.runs.shown?.run.id);
  const offering = $derived(subject === undefined ? [] : request("panes", subject));
</script>

{#snippet nothing(title: string, reason: string)}
  <section class="pane" aria-label="Generated code">
    <header><h2>Generated code</h2></header>
    <div class="body">
      {#if title}
        <Empty {title}>
          {reason}
          {#snippet actions()}
            <button class="button" onclick={() => inspection.openFile()}>Open dumped code…</button>
          {/snippet}
        </Empty>
      {/if}
    </div>
  </section>
{/snippet}

{#snippet firstTools()}
  {#if inspection.file}
    <ToolButton label="Close the dumped file" icon={X} onclick={() => (inspection.file = undefined)} />
  {:else}
    <ToolButton label="Open dumped code" icon={FolderOpen} onclick={() => inspection.openFile()} />
    {#if !isSplit.value}<ToolButton label="Add a second pane" icon={Rows} onclick={() => (isSplit.value = true)} />{/if}
  {/if}
{/snippet}

{#snippet secondTools()}<ToolButton
    label="Close the second pane"
    icon={X}
    onclick={() => (isSplit.value = false)}
  />{/snippet}

{#snippet panes(subject: number | string, offered: readonly OfferedPane[])}
  {#snippet first()}
    <CodePane {workbench} {subject} {offered} label="Generated code" usual={["ptx", "kernels"]} tools={firstTools} />
  {/snippet}
  {#snippet second()}
    <CodePane {workbench} {subject} {offered} label="More generated code" usual={["machine"]} tools={secondTools} />
  {/snippet}
  {#if isSplit.value && !inspection.file}
    <Split name="code panes" stacked initial={0.5} {first} {second} />
  {:else}
    {@render first()}
  {/if}
{/snippet}

{#if inspection.draft && !inspection.file}
  {#key inspection.draft}<KernelEditor {workbench} draft={inspection.draft} />{/key}
{:else}
  {#await offering}
    {@render nothing("", "")}
  {:then offered}
    {#if subject !== undefined && offered.length > 0}
      {@render panes(subject, offered)}
    {:else if subject !== undefined}
      {@render nothing(
        "This run has no code",
        "None was recorded with it. A file of PTX or machine code can be read here too.",
      )}
    {:else}
      {@render nothing(
        "No generated code yet",
        `Run the program to read its ${workbench.program?.outline ? "" : "IR, kernels, "}PTX and machine code.`,
      )}
    {/if}
  {:catch error}
    {@render nothing("The code cannot be read", messageOf(error))}
  {/await}
{/if}
