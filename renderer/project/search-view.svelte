<!-- Finds and replaces across the project, and lists references. -->
<script lang="ts">
  import CaseSensitive from "@lucide/svelte/icons/case-sensitive";
  import Regex from "@lucide/svelte/icons/regex";
  import ReplaceAll from "@lucide/svelte/icons/replace-all";
  import WholeWord from "@lucide/svelte/icons/whole-word";
  import type { Match } from "../../electron/editing/shapes.ts";
  import { pathWithin, plural } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import List from "../widgets/list.svelte";

  const { workbench }: { workbench: Workbench } = $props();

  const editing = $derived(workbench.editing);
  const search = $derived(editing.search);
  const { query, found, referent, failure } = $derived(search);
  const switches = [
    { name: "matchesCase", label: "Match case", Icon: CaseSensitive },
    { name: "isWholeWord", label: "Whole word", Icon: WholeWord },
    { name: "isRegular", label: "Regular expression", Icon: Regex },
  ] as const;
  const [mostShown, context, delayMs] = [500, 8, 120];
  let chosen: Match | undefined = $state.raw();

  const shown = $derived(found.matches.slice(0, mostShown));
  const firsts = $derived(shown.filter((match, position) => match.range.file !== shown[position - 1]?.range.file));
  const summary = $derived.by(() => {
    const { matches, isComplete } = found;
    if (matches.length === 0) return query.pattern ? "No matches" : "";
    const count = referent
      ? `${plural(matches.length, "reference")} to ${referent}`
      : plural(matches.length, "match", "matches");
    const files = plural(Map.groupBy(matches, ({ range }) => range.file).size, "file");
    return `${isComplete ? "" : "Over "}${count} in ${files}${matches.length > mostShown ? `, the first ${mostShown} shown` : ""}`;
  });

  $effect(() => {
    void [query, referent, editing.revision];
    const timer = setTimeout(() => search.refresh(), delayMs);
    return () => clearTimeout(timer);
  });

  function before({ excerpt, range }: Match) {
    const text = excerpt.slice(0, range.column - 1).trimStart();
    return text.length > context ? `…${text.slice(-context)}` : text;
  }
</script>

<div role="search">
  <div class="entry">
    <input
      aria-label="Find in files"
      placeholder="Find"
      value={query.pattern}
      oninput={({ currentTarget }) => search.change({ pattern: currentTarget.value })}
    />
    {#each switches as { name, label, Icon } (name)}
      <button
        class="icon-button"
        aria-label={label}
        title={label}
        aria-pressed={query[name]}
        onclick={() => search.change({ [name]: !query[name] })}
      >
        <Icon size={14} />
      </button>
    {/each}
  </div>
  <div class="entry">
    <input
      aria-label="Replace with"
      placeholder="Replace"
      value={query.replacement}
      oninput={({ currentTarget }) => search.change({ replacement: currentTarget.value })}
    />
    <button
      class="icon-button"
      aria-label="Replace all"
      title="Replace all"
      disabled={referent !== undefined || found.matches.length === 0}
      onclick={() => editing.replaceAll()}
    >
      <ReplaceAll size={14} />
    </button>
  </div>
  <p class={failure ? "slower" : "dim"} aria-live="polite">{failure ?? summary}</p>
</div>
{#if shown.length > 0}
  <List
    label="Matches"
    items={shown}
    isSelected={(match) => match === chosen}
    onselect={(match) => workbench.goTo((chosen = match).range)}
  >
    {#snippet option(match)}
      {const { range, excerpt, replacement } = $derived(match)}
      {const text = $derived(excerpt.slice(range.column - 1, range.endColumn - 1))}
      {const after = $derived(excerpt.slice(range.endColumn - 1, range.endColumn + 80))}
      {#if firsts.includes(match)}<b title={range.file}>{pathWithin(editing.project?.root, range.file)}</b>{/if}
      <div class="match">
        <small>{range.line}</small>
        <!-- prettier-ignore -->
        <code>{before(match)}{#if replacement && !referent}<del>{text}</del><ins>{replacement}</ins>{:else}<mark>{text}</mark>{/if}{after}</code>
      </div>
    {/snippet}
  </List>
{/if}

<style>
  [role="search"] {
    position: sticky;
    z-index: 1;
    top: 0;
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    padding: 8px 8px 0;
    background: var(--sunken);
  }
  .entry {
    display: flex;
    align-items: center;
    height: 26px;
    padding-right: 2px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--raised);
  }
  .entry:has(input:focus) {
    border-color: var(--accent);
  }
  input {
    flex: 1;
    min-width: 0;
    padding: 0 0 0 7px;
    border: 0;
    outline: none;
    background: none;
    color: inherit;
    font: inherit;
  }
  p {
    margin: 0 2px;
    font-size: 11px;
    overflow-wrap: anywhere;
  }
  b {
    display: block;
    padding: 2px 0 3px;
    font-weight: 600;
  }
  b,
  code {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: pre;
  }
  .match {
    display: grid;
    grid-template-columns: minmax(16px, auto) minmax(0, 1fr);
    align-items: baseline;
    gap: 6px;
  }
  small {
    color: var(--text-dim);
    font-size: 10.5px;
    text-align: right;
  }
  code {
    font-size: 11px;
  }
  mark,
  del,
  ins {
    border-radius: 2px;
    background: color-mix(in srgb, var(--kernel-5) 30%, transparent);
    color: inherit;
  }
  del {
    background: color-mix(in srgb, var(--error) 20%, transparent);
  }
  ins {
    background: color-mix(in srgb, var(--good) 22%, transparent);
    text-decoration: none;
  }
</style>
