<!-- The declarations of the file being edited. -->
<script lang="ts">
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import List from "../widgets/list.svelte";
  import { symbolsOf, type ListedSymbol } from "./symbols.ts";

  const { workbench }: { workbench: Workbench } = $props();

  const document = $derived(workbench.documents.active);
  const line = $derived(document?.text.lineAt(document.cursor).number ?? 0);
  let symbols: readonly ListedSymbol[] | undefined = $state.raw();
  const current = $derived(symbols?.findLast(({ range }) => range.line <= line && line <= range.endLine));
  const delayMs = 200;
  let listed: typeof document;

  $effect(() => {
    void document?.text;
    let isWanted = true;
    const timer = setTimeout(
      async () => {
        const found = await symbolsOf((listed = document));
        if (isWanted) symbols = found;
      },
      document === listed ? delayMs : 0,
    );
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  });
</script>

{#if symbols?.length}
  <List
    label="Outline"
    items={symbols}
    isSelected={(symbol) => symbol === current}
    onselect={({ nameRange }) => workbench.goTo(nameRange)}
  >
    {#snippet option({ name, kind, within })}
      <div style:padding-left="{12 * within.length}px" title={kind}>
        <i class="symbol-icon {kind}" aria-hidden="true"></i><span>{name}</span>
      </div>
    {/snippet}
  </List>
{:else if symbols}
  <Empty title="No declarations">Those of the file that you edit are listed here.</Empty>
{/if}

<style>
  div {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  span {
    overflow: hidden;
    text-overflow: ellipsis;
  }
</style>
