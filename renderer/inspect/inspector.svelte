<!-- The code that the run on show was made of. -->
<script lang="ts">
  import { formatBytes } from "../../profiles/format.ts";
  import type { CodeKind } from "../../profiles/run.ts";
  import { messageOf, request } from "../bridge.ts";
  import { Preference } from "../state/preference.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Tabs from "../widgets/tabs.svelte";
  import DumpView from "./dump-view.svelte";

  const { workbench }: { workbench: Workbench } = $props();

  const chosen = new Preference<CodeKind>("inspected code", "ptx");
  const prefersStrings = new Preference("binary as strings", false);
  const shown = $derived(workbench.runs.shown);
  const dumps = $derived(shown?.run.code ?? []);
  const dump = $derived(
    dumps.find(({ kind }) => kind === chosen.value) ?? dumps.find(({ language }) => language === "ptx") ?? dumps.at(0),
  );
  const showsStrings = $derived(dump?.language === "hex" && prefersStrings.value);
</script>

<section class="pane" aria-label="Generated code">
  <header>
    {#if dump}
      <Tabs label="Generated code" items={dumps} selected={dump} onselect={({ kind }) => (chosen.value = kind)}>
        {#snippet tab({ title })}{title}{/snippet}
      </Tabs>
      <span class="aside">
        {#if dump.language === "hex"}
          <button class="link" onclick={() => (prefersStrings.value = !showsStrings)}>
            {showsStrings ? "Show bytes" : "Show strings"}
          </button>
        {:else}{formatBytes(dump.bytes)}{/if}
      </span>
    {:else}
      <h2>Generated code</h2>
    {/if}
  </header>
  <div class="body">
    {#if shown && dump}
      {#key [dump, showsStrings]}
        {#await request(showsStrings ? "strings" : "code", dump)}
          <div class="pending"><Empty title="Reading…">This is {formatBytes(dump.bytes)} of code.</Empty></div>
        {:then code}
          <DumpView {workbench} {shown} {dump} {code} {showsStrings} />
        {:catch error}
          <Empty title="The code cannot be read">{messageOf(error)}</Empty>
        {/await}
      {/key}
    {:else}
      <Empty title="No generated code yet">
        Run the program to read its host code, its kernels, and their PTX or OpenCL binary.
      </Empty>
    {/if}
  </div>
</section>

<style>
  /* Shown only if the wait is long enough to notice. */
  .pending {
    height: 100%;
    transition: opacity 0s 300ms;

    @starting-style {
      opacity: 0;
    }
  }
</style>
