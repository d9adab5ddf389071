<!-- Why Run gave no run. -->
<script lang="ts">
  import CircleX from "@lucide/svelte/icons/circle-x";
  import type { Failure, FailureKind } from "../../profiles/run.ts";
  import { placeName, relativeTo } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";

  const { workbench, failure }: { workbench: Workbench; failure: Failure } = $props();

  const place = $derived(failure.place);
  const titles: Record<FailureKind, string> = {
    program: "The program has an error",
    input: "The input cannot be used",
    launch: "The launch form cannot be used",
    run: "The program failed while running",
    memory: "There is not enough memory",
    device: "The device cannot be used",
    tool: "A build tool failed",
    crash: "The run crashed",
    store: "The run cannot be stored",
    disconnected: "The target is out of reach",
    cancelled: "The run was cancelled",
  };
</script>

<div role="alert">
  <h3>
    <CircleX size={14} color="var(--error)" />
    {titles[failure.kind]}
    {#if place}
      <button class="link" tabindex="0" onclick={() => workbench.goTo(place)}>{placeName(place)}</button>
    {/if}
  </h3>
  <pre>{relativeTo(workbench.program?.path ?? "", failure.message)}</pre>
</div>

<style>
  div {
    padding: 12px;
  }
  h3 {
    display: flex;
    align-items: center;
    gap: 7px;
    margin: 0 0 8px;
    font-size: 13px;
    font-weight: 600;
  }
  .link {
    font-size: 12px;
    font-weight: 400;
  }
  pre {
    padding-left: 21px;
    white-space: pre-wrap;
    user-select: text;
  }
</style>
