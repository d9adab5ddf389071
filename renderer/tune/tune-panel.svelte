<!-- Searches the program's thresholds and sizes over chosen inputs. -->
<script lang="ts">
  import { SvelteMap } from "svelte/reactivity";
  import { formatDuration, plural } from "../../profiles/format.ts";
  import type { Settings, TunedInput, TunedParameter } from "../../profiles/tuning/shapes.ts";
  import { messageOf, request } from "../bridge.ts";
  import { backendNames, fileName } from "../labels.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Chart from "../widgets/chart.svelte";
  import { figureColumn, type Column } from "../widgets/columns.ts";
  import Empty from "../widgets/empty.svelte";
  import Split from "../widgets/split.svelte";
  import Table from "../widgets/table.svelte";
  import { colourOf, formatSpeedup, formatValue, searchChart } from "./search-chart.ts";

  const { workbench }: { workbench: Workbench } = $props();

  const { program, tuner, runs } = $derived(workbench);
  const { attempt, search } = $derived(tuner);
  const tuning = $derived(attempt?.tuning);

  /** The toolbar's input is ticked at first, and the test blocks' with it. */
  const ticks = new SvelteMap<string, boolean>();
  const choices = $derived.by(() => {
    if (!program?.entry || !program.input) return [];
    const own =
      program.offer === undefined ? [{ label: "The toolbar's input", origin: "test", input: program.input }] : [];
    return [...own, ...program.entry.inputs].map(({ label, origin, input }) => ({
      ...{ label, input },
      isTicked: ticks.get(label) ?? (origin === "test" || label === program.offer),
    }));
  });
  const inputs = $derived(choices.flatMap(({ input, isTicked }) => (isTicked ? $state.snapshot(input) : [])));

  /** What the tuning file sets, or why it cannot be read. */
  let saved: Settings | string = $state.raw({});
  async function readFile(path: string) {
    saved = await request("tuning", path).catch(messageOf);
  }
  $effect(() => void (program && !attempt?.isRunning && readFile(program.path)));
  const lines = $derived(
    typeof saved === "string" ? [saved] : Object.entries(saved).map((setting) => setting.join("=")),
  );

  async function removeFile(path: string) {
    await request("removeTuning", path);
    await readFile(path);
  }

  let chosen: string | undefined = $state();
  const parameterColumns: Column<TunedParameter>[] = [
    { title: "Parameter", text: ({ name }) => name },
    figureColumn(
      "Default",
      ({ initial = 0 }) => initial,
      (initial) => (initial ? formatValue(initial) : ""),
    ),
    {
      ...figureColumn(
        "Best",
        ({ value = 0 }: TunedParameter) => value,
        (value) => (value ? formatValue(value) : "default"),
      ),
      tone: ({ value }) => (value ? "faster" : "dim"),
    },
  ];
  const inputColumns: Column<TunedInput>[] = [
    { title: "Input", text: ({ label }) => label },
    figureColumn("Default", ({ defaultUs }) => defaultUs, formatDuration),
    figureColumn("Tuned", ({ tunedUs }) => tunedUs, formatDuration),
    figureColumn("Speed-up", ({ defaultUs, tunedUs }) => defaultUs / tunedUs, formatSpeedup),
  ];
</script>

{#snippet results()}
  {#if attempt?.failure}
    <Empty title="The search failed"><span role="alert" class="failure">{attempt.failure}</span></Empty>
  {:else if tuning?.parameters.length === 0}
    <Empty title="Nothing to tune">
      No parameter bears on these inputs on the {backendNames[tuning.backend]} back end.
    </Empty>
  {:else if search?.parameters.length}
    <Split name="search" initial={0.52}>
      {#snippet first()}
        <Chart
          label="The search"
          option={searchChart(search, chosen)}
          onpoint={(at) => (chosen = search.trials[at].parameter)}
        />
      {/snippet}
      {#snippet second()}
        <p class="verdict" data-testid="tuning">
          {#if !tuning}
            <strong>{runs.progress?.message}…</strong>
          {:else if tuning.file}
            <strong class="faster">{formatSpeedup(tuning.speedup)} as fast</strong>, with the same results
          {:else}
            <strong>The defaults are the best</strong>
          {/if}
          <span class="dim">· {plural(search.trials.length, "other setting")} tried</span>
        </p>
        <Table
          label="Parameters"
          columns={parameterColumns}
          rows={search.parameters}
          sortedBy="Best"
          colour={({ name }) => colourOf(search, name)}
          isSelected={({ name }) => name === chosen}
          onselect={({ name }) => (chosen = name === chosen ? undefined : name)}
        />
        {#if tuning}
          <div class="gap"></div>
          <Table
            label="Tuned inputs"
            columns={inputColumns}
            rows={tuning.inputs}
            sortedBy="Default"
            isSelected={() => false}
            onselect={() => {}}
          />
        {/if}
      {/snippet}
    </Split>
  {:else if attempt?.isRunning}
    <Empty title="{runs.progress?.message}…">Press <kbd>Ctrl+.</kbd> to cancel.</Empty>
  {:else}
    <Empty title="Find the fastest settings">
      Tick inputs like those that matter to you, and press Tune. Other thresholds and sizes are tried on the toolbar's
      device, results are checked, and later runs use the best.
    </Empty>
  {/if}
{/snippet}

{#if program && choices.length > 0}
  <Split name="tuning" initial={0.22} second={results}>
    {#snippet first()}
      <div class="setup">
        <fieldset disabled={attempt?.isRunning}>
          <legend class="dim">Inputs</legend>
          {#each choices as { label, isTicked }, at (at)}
            <label title={label}>
              <input type="checkbox" checked={isTicked} onchange={() => ticks.set(label, !isTicked)} />{label}
            </label>
          {/each}
        </fieldset>
        {#if attempt?.isRunning}
          <button class="button" onclick={() => runs.cancel()}>Stop</button>
        {:else}
          <button
            class="button primary"
            disabled={inputs.length === 0 || !!runs.progress}
            onclick={() => tuner.tune(inputs)}
          >
            Tune
          </button>
        {/if}
        {#if lines.length > 0}
          <section aria-label="Tuning file">
            <header>
              <span class="dim">Runs use {fileName(program.path)}.tuning</span>
              <button class="link" onclick={() => removeFile(program.path)}>Remove</button>
            </header>
            <pre>{lines.join("\n")}</pre>
          </section>
        {/if}
      </div>
    {/snippet}
  </Split>
{:else}
  <Empty title="Nothing to tune">Open a program that has an entry point.</Empty>
{/if}

<style>
  .setup {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 10px;
    padding: 8px 12px;
  }
  fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }
  legend {
    padding: 0 0 2px;
  }
  label {
    display: block;
    overflow: hidden;
    line-height: 22px;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  input {
    margin: 0 7px 0 0;
    accent-color: var(--accent-fill);
    vertical-align: -2px;
  }
  section {
    padding-top: 8px;
    border-top: 1px solid var(--line-soft);
  }
  header {
    display: flex;
    align-items: start;
    justify-content: space-between;
    gap: 8px;
    margin-bottom: 4px;
    overflow-wrap: anywhere;
  }
  header button {
    flex: none;
  }
  pre,
  .failure {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
    user-select: text;
  }
  pre {
    font-size: 11px;
  }
  .gap {
    height: 12px;
  }
  .verdict {
    margin: 8px 12px 4px;
  }
  strong {
    font-weight: 600;
  }
</style>
