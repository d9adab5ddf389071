<script lang="ts">
  import CircleX from "@lucide/svelte/icons/circle-x";
  import EditorPane from "../editor/editor-pane.svelte";
  import Inspector from "../inspect/inspector.svelte";
  import Palette from "../palette/palette.svelte";
  import Sidebar from "../project/sidebar.svelte";
  import RunList from "../runs/run-list.svelte";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Welcome from "../welcome/welcome.svelte";
  import Split from "../widgets/split.svelte";
  import Panels from "./panels.svelte";
  import SettingsDialog from "./settings-dialog.svelte";
  import StatusBar from "./status-bar.svelte";
  import Toolbar from "./toolbar.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const active = $derived(workbench.documents.active);
  const { editing } = $derived(workbench);
  const hidden = $derived(editing.hidden.value);
  const isIdle = $derived(!active && !workbench.runs.shown && !workbench.runs.progress && !workbench.runs.failure);
  const kernel = $derived(workbench.selection?.kernel);
  const lit = $derived((kernel && workbench.runs.shown?.colourOf(kernel)) ?? "var(--accent)");
</script>

<svelte:head>
  <title>{active ? `${active.isUnsaved ? "• " : ""}${active.title} – Kenaz` : "Kenaz"}</title>
</svelte:head>

{#snippet files()}<Sidebar {workbench} />{/snippet}
{#snippet runs()}<RunList {workbench} />{/snippet}
{#snippet editor()}<EditorPane {workbench} />{/snippet}
{#snippet inspector()}<Inspector {workbench} />{/snippet}
{#snippet panels()}<Panels {workbench} />{/snippet}
{#snippet sidebar()}<Split name="file list" stacked initial={0.55} first={files} second={runs} />{/snippet}
{#snippet code()}<Split
    name="editor"
    initial={0.62}
    only={hidden.inspector ? "first" : undefined}
    first={editor}
    second={inspector}
  />{/snippet}
{#snippet work()}
  {#if editing.wantsWelcome || (workbench.isStarted && isIdle)}
    <Welcome {workbench} />
  {:else}
    <Split
      name="code and profile"
      stacked
      initial={0.58}
      only={hidden.panels ? "first" : undefined}
      first={code}
      second={panels}
    />
  {/if}
{/snippet}

<main aria-busy={!workbench.isStarted} style:--lit={lit}>
  <h1 class="unseen">Kenaz</h1>
  <Toolbar {workbench} />
  <Split name="sidebar" initial={0.15} only={hidden.sidebar ? "second" : undefined} first={sidebar} second={work} />
  <StatusBar {workbench} />
  {#if editing.palette !== undefined}<Palette {workbench} />{/if}
  {#if editing.showsSettings}<SettingsDialog {editing} />{/if}
  {#if workbench.notice}
    <div class="notice" role="alert">
      <CircleX size={14} color="var(--error)" />
      <span>{workbench.notice}</span>
      <button class="button" onclick={() => (workbench.notice = undefined)}>Dismiss</button>
    </div>
  {/if}
</main>

<style>
  main {
    display: grid;
    grid-template: auto minmax(0, 1fr) auto / minmax(0, 1fr);
    height: 100vh;
  }
  .notice {
    position: fixed;
    z-index: 20;
    right: 16px;
    bottom: 38px;
    display: grid;
    grid-template-columns: auto 1fr auto;
    align-items: center;
    gap: 10px;
    max-width: 560px;
    padding: 10px 12px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--raised);
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
    user-select: text;
  }
</style>
