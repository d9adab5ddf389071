<!-- Chooses a kernel of a listing, and shows what its instructions are. -->
<script lang="ts">
  import type { ListedKernel } from "../../profiles/code/listing.ts";
  import { formatCount, formatShare, plural } from "../labels.ts";

  interface Props {
    kernels: readonly ListedKernel[];
    current: number;
    ran: readonly { readonly name: string }[];
    onchoose: (position: number) => void;
  }
  const { kernels, current, ran, onchoose }: Props = $props();

  const { mix, needs } = $derived(kernels[current]);
  const total = $derived(mix.reduce((sum, { count }) => sum + count, 0));
  const hasRun = (name: string) => ran.length === 0 || ran.some((kernel) => kernel.name === name);

  /** The colours of syntax, so that a class is never taken for a kernel. Memory is warm, and arithmetic cool. */
  const hues: readonly (readonly [RegExp, string])[] = [
    [/^(global )?memory/, "var(--number)"],
    [/^shared/, "color-mix(in srgb, var(--number) 50%, var(--surface))"],
    [/^(stack|atomic)/, "var(--error)"],
    [/^(f32|vector float)/, "var(--definition)"],
    [/^(f64|scalar float|matrix)/, "var(--keyword)"],
    [/^(special|vector integer)/, "var(--string)"],
    [/^integer/, "var(--type)"],
    [/^barrier/, "color-mix(in srgb, var(--keyword) 50%, var(--surface))"],
    [/^control/, "var(--text-faint)"],
  ];
  const colourOf = (name: string) =>
    hues.find(([pattern]) => pattern.test(name))?.[1] ?? "color-mix(in srgb, var(--kernel-none) 60%, var(--surface))";
</script>

<div class="mix">
  <div class="row">
    <select
      aria-label="Kernel in the code"
      value={current}
      onchange={({ currentTarget }) => onchoose(+currentTarget.value)}
    >
      {#each kernels as { name }, position (name)}
        <option value={position}>{name}{hasRun(name) ? "" : " (not run)"}</option>
      {/each}
    </select>
    {#if total > 0}
      <div class="bar" aria-hidden="true">
        {#each mix as { name, count } (name)}
          <i style:flex-grow={count} style:background={colourOf(name)} title="{name}: {formatShare(count / total)}"></i>
        {/each}
      </div>
      <span class="dim" title="As they stand in the text, however often each is executed">
        {plural(total, "instruction")}
      </span>
    {/if}
  </div>
  {#if total > 0}
    <ul aria-label="Instruction mix">
      {#each mix as { name, count } (name)}
        <li title={formatShare(count / total)}>
          <i style:background={colourOf(name)}></i>{name} <b>{formatCount(count)}</b>
        </li>
      {/each}
      {#if needs}<li class="needs">{needs}</li>{/if}
    </ul>
  {/if}
</div>

<style>
  .mix {
    padding: 4px 12px 4px 6px;
    border-bottom: 1px solid var(--line-soft);
    font-size: 11px;
  }
  .row {
    display: flex;
    align-items: center;
    gap: 10px;
    white-space: nowrap;
  }
  select {
    max-width: 55%;
    height: 20px;
    padding: 0 22px 0 6px;
    border-radius: 5px;
    background: var(--chevron) var(--surface);
    font-weight: 550;
    text-overflow: ellipsis;
    appearance: none;
    field-sizing: content;
  }
  .bar {
    display: flex;
    flex: 1;
    gap: 1px;
    height: 7px;
    overflow: hidden;
    border-radius: 3px;
  }
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 0 11px;
    margin: 1px 0 1px 6px;
    padding: 0;
    color: var(--text-dim);
    font-size: 10.5px;
    list-style: none;
  }
  li i {
    display: inline-block;
    width: 7px;
    height: 7px;
    margin-right: 4px;
    border-radius: 50%;
  }
  b {
    color: var(--text);
    font-weight: 500;
  }
  .needs {
    flex-basis: 100%;
  }
</style>
