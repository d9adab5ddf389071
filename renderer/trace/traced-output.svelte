<!-- What a traced program printed. -->
<script lang="ts">
  import type { TracedDetails } from "../../profiles/run.ts";

  const { traced }: { traced: TracedDetails } = $props();
</script>

{#each traced.problems as problem, at (at)}<p class="problem">{problem}</p>{/each}
{#if traced.output}
  <pre>{traced.output}</pre>
{:else}
  <p class="dim">The program printed nothing, or printed to the terminal that it was traced in.</p>
{/if}

<style>
  p {
    margin: 0 0 8px;
  }
  .problem {
    color: var(--warning);
  }
  pre {
    white-space: pre-wrap;
  }
</style>
