<!-- What disturbed a run's measurement. -->
<script lang="ts">
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";

  const { cautions }: { cautions: readonly string[] } = $props();
</script>

{#if cautions.length > 0}
  <p role="note"><TriangleAlert size={13} />{cautions.join(" ")}</p>
{/if}

<style>
  p {
    display: flex;
    flex: none;
    align-items: center;
    gap: 7px;
    margin: 0;
    padding: 4px 12px;
    background: color-mix(in srgb, var(--warning) 11%, transparent);
    color: var(--warning);
  }
  p :global(svg) {
    flex: none;
  }
</style>
