<!-- Where the entry point's arguments come from. Editing an offered input makes it the user's own. -->
<script lang="ts">
  import type { OfferedEntry } from "../../electron/bridge.ts";
  import type { Input } from "../../profiles/run.ts";
  import { request } from "../bridge.ts";
  import { fileName } from "../labels.ts";
  import type { Program } from "../state/program.svelte.ts";

  const { program, entry }: { program: Program; entry: OfferedEntry } = $props();

  const ownKinds = { values: "Typed values", random: "Random by shape", script: "Script expression", file: "File" };
  const origins = { test: "From test blocks", type: "From the entry point's type" };

  const input = $derived(
    program.input ?? {
      kind: entry.parameters.every(({ element }) => element) ? ("values" as const) : ("script" as const),
      text: "",
    },
  );
  const offer = $derived(entry.inputs.find(({ label }) => label === program.offer));
  const signature = $derived(entry.parameters.map(({ name, type }) => `(${name || "_"}: ${type})`).join(" "));
  let field: HTMLTextAreaElement | undefined = $state();

  const choose = (own: Input) => program.chooseInput({ own });

  async function chooseFile() {
    const path = await request("chooseInputFile");
    if (path !== undefined) choose({ kind: "file", path });
  }

  function chooseSource(source: string) {
    if (source.startsWith("offer ")) return program.chooseInput({ offer: source.slice("offer ".length) });
    if (source === "file") return void chooseFile();
    const like = [input, ...entry.inputs.map((it) => it.input)].find(({ kind }) => kind === source);
    choose(
      like ??
        (source === "random"
          ? { kind: "random", shapes: "" }
          : { kind: source === "script" ? source : "values", text: "" }),
    );
    setTimeout(() => field?.select());
  }

  const edit = (text: string) =>
    choose(
      input.kind === "random"
        ? { ...input, shapes: text }
        : { kind: input.kind === "script" ? "script" : "values", text },
    );
</script>

<div class="field picker">
  <span>Input</span>
  <!-- The list shows whole labels. Closed, it needs only say what kind of input the field beside it holds. -->
  <span class="source">
    {offer?.origin === "test"
      ? "Test"
      : { values: "Values", random: "Random", script: "Script", file: "File" }[input.kind]}
    <select
      aria-label="Input source"
      value={offer ? `offer ${offer.label}` : input.kind}
      onchange={({ currentTarget }) => {
        const source = currentTarget.value;
        currentTarget.value = offer ? `offer ${offer.label}` : input.kind;
        chooseSource(source);
      }}
    >
      {#each Map.groupBy(entry.inputs, ({ origin }) => origin) as [origin, offers] (origin)}
        <optgroup label={origins[origin]}>
          {#each offers as { label }, position (position)}<option value="offer {label}">{label}</option>{/each}
        </optgroup>
      {/each}
      <optgroup label="Your own">
        {#each Object.entries(ownKinds) as [kind, name] (kind)}<option value={kind}>{name}…</option>{/each}
      </optgroup>
    </select>
  </span>
  <div class="value">
    {#if input.kind === "file"}
      <button title="{input.path}&#10;Click to choose another file" onclick={chooseFile}>{fileName(input.path)}</button>
    {:else}
      <textarea
        bind:this={field}
        aria-label="Input {{ random: 'shapes', values: 'values', script: 'script' }[input.kind]}"
        title="{entry.name} {signature}"
        placeholder={input.kind === "script" ? `a call that makes ${signature}` : signature || "no arguments"}
        rows="1"
        value={input.kind === "random" ? input.shapes : input.text}
        oninput={({ currentTarget }) => edit(currentTarget.value)}
        onkeydown={({ key, currentTarget }) => key === "Escape" && currentTarget.blur()}></textarea>
    {/if}
  </div>
</div>

<style>
  .picker {
    flex: 1 1 260px;
    min-width: 190px;
    max-width: 560px;
  }
  .source {
    position: relative;
    padding: 0 22px 0 6px;
    background: var(--chevron);
    line-height: 24px;
  }
  .source:has(:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  .source select {
    position: absolute;
    inset: 0;
    opacity: 0;
  }
  .value {
    position: relative;
    flex: 1;
    align-self: stretch;
    border-left: 1px solid var(--line);
  }
  .value > * {
    position: absolute;
    z-index: 10;
    width: 100%;
    height: 100%;
    padding: 3px 8px;
    overflow: hidden;
    border: 0;
    border-radius: 0 5px 5px 0;
    background: var(--raised);
    color: inherit;
    font: 11.5px / 18px var(--mono);
    font-variant-ligatures: none;
    text-align: left;
    white-space: pre;
    resize: none;
  }
  textarea:focus {
    height: auto;
    max-height: 200px;
    overflow: auto;
    field-sizing: content;
    white-space: pre-wrap;
  }
  textarea::placeholder {
    color: var(--text-faint);
  }
</style>
