<!-- Offers to fetch a project's packages while an import of one is missing. -->
<script lang="ts">
  import { lacksPackage } from "../../compiler/syntax/package-imports.ts";
  import { messageOf, request } from "../bridge.ts";
  import { plural } from "../labels.ts";
  import type { Program } from "../state/program.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Notice from "./notice.svelte";

  const { workbench, program }: { workbench: Workbench; program: Program } = $props();
  const isLacking = $derived(program.checked.diagnostics.some(lacksPackage));
  let isSyncing = $state(false);
  let text = $state("This program imports a package that is not in lib/.");

  async function sync() {
    isSyncing = true;
    try {
      const count = await request("syncPackages", program.path);
      if (count === undefined) return;
      workbench.editing.remark(`Synced ${plural(count, "package")}.`);
      await workbench.editing.catchUp();

      await program.settled;
      text = "No package in futhark.pkg has that file. Require one with `kenaz pkg add`.";
    } catch (error) {
      text = messageOf(error);
    } finally {
      isSyncing = false;
    }
  }
</script>

{#if isLacking}
  {#await request("hasManifest", program.path) then hasManifest}
    {#if hasManifest}
      <Notice text={isSyncing ? "Fetching the packages in futhark.pkg…" : text}>
        <button class="button" onclick={() => (isSyncing ? request("stopSync") : sync())}>
          {isSyncing ? "Stop" : "Sync Packages"}
        </button>
      </Notice>
    {/if}
  {/await}
{/if}
