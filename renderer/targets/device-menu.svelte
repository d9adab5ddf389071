<!-- The toolbar's choice of device, on this machine or a remote target. -->
<script lang="ts">
  import type { DeviceChoice } from "../../electron/bridge.ts";
  import { backendNames } from "../labels.ts";
  import { deviceKey } from "../state/program.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import TargetDialog from "./target-dialog.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { allDevices, device, targets } = $derived(workbench);

  const managing = "manage";
  const chosen = $derived(device ? deviceKey(device) : "");

  /** The target comes first, as the end of a long name is cut off. */
  const labelOf = ({ target, backend, name }: DeviceChoice) =>
    [target ?? [], backendNames[backend], name].flat().join(" · ");

  function choose(select: HTMLSelectElement) {
    if (select.value === managing) targets.isManaging = true;
    else workbench.chooseDevice(select.value);
    select.value = chosen;
  }
</script>

<label class="field">
  <span>Device</span>
  <select
    value={chosen}
    disabled={!device}
    title={device && labelOf(device)}
    onchange={({ currentTarget }) => choose(currentTarget)}
  >
    {#each Map.groupBy(allDevices, ({ target }) => target) as [target, choices] (target)}
      {#each choices as choice (deviceKey(choice))}<option value={deviceKey(choice)}>{labelOf(choice)}</option>{/each}
      <hr />
    {/each}
    {#if device}<option value={managing}>Remote targets…</option>{:else}<option value="">Searching…</option>{/if}
  </select>
</label>
{#if targets.isManaging}<TargetDialog {workbench} />{/if}

<style>
  .field {
    flex-shrink: 4;
    min-width: 130px;
    max-width: 300px;
  }
</style>
