<!-- Ways to begin: a file, a folder, a recent project or an example. -->
<script lang="ts">
  import FileCode from "@lucide/svelte/icons/file-code";
  import FilePlus from "@lucide/svelte/icons/file-plus";
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import X from "@lucide/svelte/icons/x";
  import { isFuthark } from "../../profiles/language-text.ts";
  import { request } from "../bridge.ts";
  import { highlighted } from "../editor/markup.ts";
  import { fileName, folderOf } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";

  const { workbench }: { workbench: Workbench } = $props();
  const { editing, documents } = $derived(workbench);

  const starts = [
    { command: "new-file", label: "New File…", Icon: FilePlus },
    { command: "open-file", label: "Open File…", Icon: FileCode },
    { command: "open-folder", label: "Open Folder…", Icon: FolderOpen },
  ] as const;
  const keys = [
    ["Run and profile", "Ctrl+Enter"],
    ["Go to a file", "Ctrl+P"],
    ["Find any command", "Ctrl+Shift+P"],
    ["Settings", "Ctrl+,"],
  ];
  const shelfNames: Record<string, string | undefined> = {
    "": "Examples",
    languages: "One algorithm in four languages",
    advice: "Slow on purpose, for the profiler to explain",
  };
  const shelves = request("gallery").then((examples) => Map.groupBy(examples, ({ name }) => folderOf(name)));

  async function openExample(name: string) {
    await documents.open(await request("copyExample", name));
    await workbench.obey("focus-editor");
  }
</script>

<section aria-label="Welcome">
  <div class="page">
    <header>
      <h1>Kenaz</h1>
      <p>Write Futhark, OpenCL C, CUDA or C++ AMP, run it on a GPU, and see where the time goes.</p>
      {#if editing.wantsWelcome}
        <button class="icon-button" aria-label="Close the welcome page" onclick={() => workbench.obey("focus-editor")}>
          <X size={16} />
        </button>
      {/if}
    </header>
    <div class="columns">
      <div>
        <h2>Start</h2>
        {#each starts as { command, label, Icon } (command)}
          <button class="row link" onclick={() => workbench.obey(command)}><Icon size={14} />{label}</button>
        {/each}
      </div>
      <div>
        <h2>Recent</h2>
        {#each editing.project?.recent.slice(0, 4) ?? [] as folder (folder)}
          <button class="row" title={folder} onclick={() => editing.openFolder(folder)}>
            <span class="link">{fileName(folder)}</span><small>{folderOf(folder)}</small>
          </button>
        {:else}
          <p class="row">Folders that you open are listed here.</p>
        {/each}
      </div>
      <div>
        <h2>Keys</h2>
        {#each keys as [label, key] (key)}<p class="row key">{label}<kbd>{key}</kbd></p>{/each}
      </div>
    </div>
    {#await shelves then found}
      {#each [...found].sort(([a], [b]) => a.localeCompare(b)) as [shelf, examples] (shelf)}
        <h2>{shelfNames[shelf] ?? shelf}</h2>
        <div class="gallery">
          {#each examples as { name, summary, code } (name)}
            <button class="card" onclick={() => openExample(name)}>
              <b>{folderOf(name) === "languages" ? fileName(name) : fileName(name).replace(/\.fut$/, "")}</b>
              <span>{summary}</span>
              <code
                aria-hidden="true"
                {@attach (node) => node.replaceChildren(...(isFuthark(name) ? highlighted(code) : [code]))}
              ></code>
            </button>
          {/each}
        </div>
      {/each}
    {/await}
  </div>
</section>

<style>
  section {
    height: 100%;
    overflow: auto;
  }
  .page {
    max-width: 1320px;
    margin: auto;
    padding: clamp(24px, 5vh, 72px) 40px 40px;
  }
  header {
    position: relative;
  }
  header button {
    position: absolute;
    top: 0;
    right: 0;
  }
  h1 {
    margin: 0;
    font-size: 28px;
    font-weight: 650;
    letter-spacing: -0.02em;
  }
  p {
    margin: 0;
    color: var(--text-dim);
  }
  header p {
    font-size: 14px;
  }
  h2 {
    margin: 24px 0 8px;
    font-size: 13px;
    font-weight: 600;
  }
  .columns {
    display: grid;
    grid-template-columns: minmax(0, 2fr) minmax(0, 4fr) minmax(0, 250px);
    gap: 32px;
  }
  .row {
    display: flex;
    align-items: center;
    gap: 8px;
    max-width: 100%;
    height: 24px;
    font-size: 12.5px;
    white-space: nowrap;
  }
  .key {
    justify-content: space-between;
  }
  small {
    overflow: hidden;
    color: var(--text-dim);
    font-size: 11.5px;
    text-overflow: ellipsis;
  }
  .gallery {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(280px, 1fr));
    gap: 12px;
  }
  .card {
    display: grid;
    grid-template: auto 1fr auto / minmax(0, 1fr);
    gap: 2px;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 8px;
    text-align: left;
    cursor: pointer;
  }
  .card:hover {
    border-color: var(--accent);
  }
  .card b {
    padding: 10px 12px 0;
    font-size: 13px;
    font-weight: 600;
  }
  .card span {
    padding: 0 12px 8px;
    color: var(--text-dim);
  }
  code {
    height: 78px;
    padding: 8px 12px 0;
    border-bottom: 7px solid var(--sunken);
    overflow: hidden;
    border-top: 1px solid var(--line-soft);
    background: var(--sunken);
    font-size: 10.5px;
    line-height: 15.5px;
    white-space: pre-wrap;
  }
</style>
