<!-- A field that opens a list, in which any number can be ticked but never none. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    label: string;
    options: readonly { readonly key: string; readonly text: string }[];
    ticked: readonly string[];
    onchange: (ticked: string[]) => void;
    children?: Snippet;
  }
  const { label, options, ticked, onchange, children }: Props = $props();
  const id = $props.id();

  const texts = $derived(options.flatMap(({ key, text }) => (ticked.includes(key) ? text : [])));

  const toggle = (toggled: string) =>
    onchange(options.flatMap(({ key }) => (ticked.includes(key) !== (key === toggled) ? key : [])));
</script>

<button class="field" popovertarget={id} title={texts.join("\n")} disabled={options.length === 0}>
  <span>{label}</span>
  <span class="value">{texts[0] ?? "none"}</span>
  {#if texts.length > 1}<b>+{texts.length - 1}</b>{/if}
</button>
<div {id} popover="auto" role="group" aria-label={label}>
  {#each options as { key, text } (key)}
    {const isTicked = $derived(ticked.includes(key))}
    <label>
      <input
        type="checkbox"
        checked={isTicked}
        disabled={isTicked && texts.length === 1}
        onchange={() => toggle(key)}
      />
      {text}
    </label>
  {/each}
  {@render children?.()}
</div>

<style>
  .field {
    min-width: 110px;
    max-width: 220px;
    padding-right: 22px;
    background: var(--chevron) var(--raised);
  }
  .value {
    margin-left: 6px;
    overflow: hidden;
    text-overflow: ellipsis;
  }
  b {
    margin-left: 5px;
    color: var(--accent);
    font-weight: 600;
  }
  [popover] {
    inset: auto;
    max-height: 320px;
    margin: 4px 0;
    padding: 4px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--raised);
    box-shadow: var(--shadow);
    color: inherit;
    position-area: bottom span-right;
    position-try-fallbacks: flip-block;
  }
  label {
    display: flex;
    align-items: center;
    gap: 7px;
    padding: 4px 10px 4px 6px;
    border-radius: 5px;
  }
  label:hover {
    background: var(--hover);
  }
  input {
    margin: 0;
    accent-color: var(--accent-fill);
  }
</style>
