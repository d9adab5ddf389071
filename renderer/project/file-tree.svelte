<!-- The source files of the project. -->
<script lang="ts">
  import ChevronRight from "@lucide/svelte/icons/chevron-right";
  import FilePlus from "@lucide/svelte/icons/file-plus";
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import { untrack } from "svelte";
  import type { FileAction } from "../../electron/editing/shapes.ts";
  import { request } from "../bridge.ts";
  import { fileName, folderOf } from "../labels.ts";
  import { Preference } from "../state/preference.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import { keepInSight, rove, tabStop } from "../widgets/roving-focus.ts";
  import { treeRows, type Row } from "./tree-rows.ts";

  const { workbench }: { workbench: Workbench } = $props();

  const { documents, editing } = $derived(workbench);
  const root = $derived(editing.project?.root);
  const active = $derived(documents.active?.path);
  const open = $derived(new Preference<readonly string[]>(`open folders ${root}`, []));
  const isOpen = (folder: string) => open.value.includes(folder);
  const rows = $derived(root === undefined ? [] : treeRows(root, editing.project?.files ?? [], isOpen));
  const stop = $derived(tabStop(rows, ({ path }) => path === active));
  const unsaved = $derived(documents.files.filter(({ isUnsaved }) => isUnsaved).map(({ path }) => path));

  function setOpen(folder: string, isWanted: boolean) {
    if (isOpen(folder) !== isWanted)
      open.value = isWanted ? [...open.value, folder] : open.value.filter((it) => it !== folder);
  }

  $effect(() => {
    for (let folder = folderOf(active ?? ""); folder.startsWith(`${root}/`); folder = folderOf(folder))
      untrack(() => setOpen(folder, true));
  });

  function act({ path, isFolder }: Row, action: FileAction | undefined) {
    if (action === "new") void documents.createFile(isFolder ? path : folderOf(path));
    if (action === "move" && !isFolder) void documents.moveFile(path);
    if (action === "delete" && !isFolder) void documents.deleteFile(path);
  }

  function press(event: KeyboardEvent, row: Row) {
    if (event.key === "ArrowRight" || event.key === "ArrowLeft")
      setOpen(row.path, row.isFolder && event.key === "ArrowRight");
    else if (event.key === "F2" || event.key === "Delete") act(row, event.key === "F2" ? "move" : "delete");
    else return;
    event.preventDefault();
  }
</script>

{#if root === undefined}
  {#if editing.project}
    <Empty title="No folder is open">
      Open one to see its source files.
      {#snippet actions()}<button class="button" onclick={() => editing.openFolder()}>Open Folder…</button>{/snippet}
    </Empty>
  {/if}
{:else}
  <div class="root">
    <b title={root}>{fileName(root) || root}</b>
    <button class="icon-button" aria-label="New file" title="New file" onclick={() => documents.createFile(root)}>
      <FilePlus size={13} />
    </button>
    <button class="icon-button" aria-label="Open a folder" title="Open a folder" onclick={() => editing.openFolder()}>
      <FolderOpen size={13} />
    </button>
  </div>
  {#if rows.length > 0}
    <div
      role="tree"
      tabindex="-1"
      aria-label="Files"
      data-keeps-focus
      onkeydown={(event) => rove(event, { clicks: false })}
    >
      {#each rows as row (row.path)}
        {const isActive = $derived(row.path === active)}
        <div
          role="treeitem"
          class={{ unsaved: unsaved.includes(row.path) }}
          aria-level={row.depth + 1}
          aria-selected={isActive}
          aria-expanded={row.isFolder ? isOpen(row.path) : undefined}
          tabindex={row === stop ? 0 : -1}
          style:--depth={row.depth}
          onclick={() => (row.isFolder ? setOpen(row.path, !isOpen(row.path)) : documents.open(row.path))}
          ondblclick={() => row.isFolder || workbench.obey("focus-editor")}
          onkeydown={(event) => press(event, row)}
          oncontextmenu={async () => act(row, await request("fileMenu", row.isFolder))}
          {@attach isActive && keepInSight}
        >
          {#if row.isFolder}<ChevronRight size={13} />{/if}
          <span>{row.name}</span>
        </div>
      {/each}
    </div>
  {:else}
    <p>There are no source files here yet.</p>
  {/if}
  {#if !editing.project?.isComplete}<p>This folder is too large to list in full. Open one inside it.</p>{/if}
{/if}

<style>
  .root {
    position: sticky;
    z-index: 1;
    top: 0;
    display: flex;
    align-items: center;
    height: 28px;
    padding: 2px 4px 0 10px;
    background: var(--sunken);
  }
  b {
    flex: 1;
    font-weight: 600;
  }
  b,
  span {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  [role="tree"] {
    padding: 0 6px 4px;
  }
  [role="treeitem"] {
    display: grid;
    grid-template-columns: 15px minmax(0, 1fr) auto;
    align-items: center;
    height: 22px;
    padding: 0 6px 0 calc(2px + 12px * var(--depth));
    border-radius: 5px;
    scroll-margin-top: 28px;
    content-visibility: auto;
  }
  span {
    grid-column: 2;
  }
  [role="treeitem"] :global(svg) {
    color: var(--text-dim);
  }
  [aria-expanded="true"] :global(svg) {
    rotate: 90deg;
  }
  [role="treeitem"]:hover {
    background: var(--hover);
  }
  [role="treeitem"][aria-selected="true"] {
    background: var(--selected);
  }
  .unsaved::after {
    content: "";
    width: 6px;
    height: 6px;
    border-radius: 3px;
    background: var(--text-dim);
  }
  p {
    margin: 4px 10px;
    color: var(--text-dim);
  }
</style>
