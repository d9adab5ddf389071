<!-- One group of tabs, or two side by side. -->
<script lang="ts">
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Split from "../widgets/split.svelte";
  import EditorGroup from "./editor-group.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const groups = $derived(workbench.documents.groups.all);
</script>

{#snippet side(position: number)}
  {#each groups.slice(position, position + 1) as group (group)}<EditorGroup {workbench} {group} />{/each}
{/snippet}
{#snippet first()}{@render side(0)}{/snippet}
{#snippet second()}{@render side(1)}{/snippet}

<Split name="editors" initial={0.5} only={groups.length === 1 ? "first" : undefined} {first} {second} />
