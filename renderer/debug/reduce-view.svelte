<!-- Shrinks a program on which two sides disagree. The user's file is left as it is. -->
<script lang="ts">
  import { messageOf, request } from "../bridge.ts";
  import { plural } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { program, runs, debugging } = $derived(workbench);

  const offers = $derived.by(() => {
    const backends = [
      ...new Set(workbench.devices.filter(({ name }) => name !== "not available").map(({ backend }) => backend)),
    ];
    const others = workbench.toolchains.list.slice(1).filter(({ isUsable }) => isUsable);
    return [
      "interpreter",
      ...backends,
      ...others.flatMap(({ name }) => backends.map((backend) => `${name}:${backend}`)),
    ];
  });
  const sides = $state(["interpreter", "c"]);
  const outcome = $derived(debugging.reduction);

  async function reduce() {
    if (!program) return;
    await runs.occupy(
      () => program.runRequest(workbench.device),
      async (run) => void (debugging.reduction = await request("reduce", run, [...sides]).catch(messageOf)),
    );
  }
</script>

<div class="controls">
  {#each ["Between", "and"] as caption, at (caption)}
    <label class="field">
      <span>{caption}</span>
      <select bind:value={sides[at]}>
        {#each offers as name (name)}<option>{name}</option>{/each}
      </select>
    </label>
  {/each}
  <button class="button" disabled={!program || !!runs.progress} onclick={reduce}>Reduce the program</button>
</div>
{#if typeof outcome === "object"}
  <p>
    After {plural(outcome.trials, "trial")}, it is still so that {outcome.fault}.
    {outcome.isFinished ? "" : "It was stopped, and may shrink further."}
  </p>
  <pre>{outcome.text}</pre>
{:else}
  <div>
    <Empty title={outcome ?? "Find the few lines behind a disagreement"}>
      If the two give different results on the input in the toolbar, or one crashes, a copy of the program is cut down
      for as long as that stays so.
    </Empty>
  </div>
{/if}

<style>
  .controls {
    display: flex;
    gap: 8px;
    padding: 8px 12px;
  }
  p,
  pre {
    margin: 0 12px 8px;
    user-select: text;
  }
</style>
