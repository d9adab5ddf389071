<script lang="ts">
  import Triangle from "@lucide/svelte/icons/triangle-exclamation-point";
  import CircleX from "@lucide/svelte/icons/circle-x";
  import { formatDiagnostic, isError } from "../../compiler/syntax/diagnostics.ts";
  import { relativeTo } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import List from "../widgets/list.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const program = $derived(workbench.program);
  const mostShown = 200;
</script>

{#if program?.checkFailure}
  <Empty title="The program could not be checked">{program.checkFailure} The next edit tries again.</Empty>
{:else if program && program.checked.diagnostics.length > 0}
  <List
    label="Problems"
    items={program.checked.diagnostics.slice(0, mostShown)}
    isSelected={() => false}
    onselect={({ range }) => workbench.goTo(range)}
  >
    {#snippet option(diagnostic)}
      {const text = $derived(relativeTo(program.path, formatDiagnostic(diagnostic)))}
      {const heading = $derived(`${diagnostic.severity}: ${relativeTo(program.path, diagnostic.message)}\n`)}
      <div class="message">
        {#if isError(diagnostic)}
          <CircleX size={14} color="var(--error)" aria-label="error" />
        {:else}
          <Triangle size={14} color="var(--warning)" aria-label="warning" />
        {/if}
        {relativeTo(program.path, diagnostic.message)}
      </div>
      <pre class="dim">{text.slice(heading.length)}</pre>
    {/snippet}
  </List>
{:else}
  <Empty title="No problems">Errors and warnings appear here as you type.</Empty>
{/if}

<style>
  .message {
    display: grid;
    grid-template-columns: 14px 1fr;
    align-items: center;
    gap: 7px;
    padding: 3px 0;
    font-weight: 500;
    white-space: pre-wrap;
  }
  pre {
    padding-left: 7px;
  }
</style>
