<!-- The project's files, the search across them, and the outline of the one being edited. -->
<script lang="ts">
  import type { SidebarView } from "../state/editing.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Tabs from "../widgets/tabs.svelte";
  import FileTree from "./file-tree.svelte";
  import Outline from "./outline.svelte";
  import SearchView from "./search-view.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const views = { files: FileTree, search: SearchView, outline: Outline };
  const names: SidebarView[] = ["files", "search", "outline"];
  const chosen = $derived(workbench.editing.sidebar);
  const View = $derived(views[chosen.value]);
</script>

<section class="pane sunken" aria-label="Project">
  <header>
    <Tabs label="Project views" items={names} selected={chosen.value} onselect={(name) => (chosen.value = name)}>
      {#snippet tab(name)}{name[0].toUpperCase() + name.slice(1)}{/snippet}
    </Tabs>
  </header>
  <div class="body" id="sidebar" tabindex="-1"><View {workbench} /></div>
</section>

<style>
  header :global([role="tab"]) {
    padding: 0 10px;
  }
  .body {
    outline: none;
  }
</style>
