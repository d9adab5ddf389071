<!-- The project's test blocks: the files, and the cases of the chosen one. -->
<script lang="ts">
  import type { TestedFile } from "../../electron/editing/shapes.ts";
  import { backendNames, formatCount, pathWithin, plural, relativeTo } from "../labels.ts";
  import type { Verdict } from "../state/tests.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import List from "../widgets/list.svelte";
  import VerdictIcon from "./verdict-icon.svelte";

  const { workbench }: { workbench: Workbench } = $props();

  const { editing, localDevice: device } = $derived(workbench);
  const tests = $derived(editing.tests);
  const files = $derived(tests.files ?? []);
  let chosen = $derived(workbench.documents.active?.path);
  const file = $derived(files.find(({ path }) => path === chosen) ?? files.at(0));
  const delayMs = 300;

  $effect(() => {
    void editing.revision;
    const timer = setTimeout(() => tests.refresh(), delayMs);
    return () => clearTimeout(timer);
  });
  $effect(() => void tests.refresh());

  /** A file that has no cases, or fails before them, counts as one. */
  function verdictsOf(tested: TestedFile): (Verdict | undefined)[] {
    const own = tests.resultOf(tested)?.verdict;
    return own === "failed" || tested.cases.length === 0
      ? [own]
      : tested.cases.map((test) => tests.resultOf(tested, test)?.verdict);
  }

  const byWeight = ["running", "waiting", "failed", "passed", "unchecked", "skipped"] as const;
  const verdictOf = (tested: TestedFile) => byWeight.find((verdict) => verdictsOf(tested).includes(verdict));

  const wording = { passed: "passed", failed: "failed", unchecked: "ran with nothing to compare", skipped: "skipped" };
  const summary = $derived.by(() => {
    const all = files.flatMap(verdictsOf);
    const counts = Object.entries(wording).flatMap(([verdict, words]) => {
      const count = all.filter((it) => it === verdict).length;
      return count > 0 ? `${formatCount(count)} ${words}` : [];
    });
    return counts.join(" · ") || `${plural(all.length, "case")} in ${plural(files.length, "file")}`;
  });
</script>

{#if file}
  {const failure = $derived(tests.resultOf(file)?.message)}
  <div class="tests">
    <div class="bar">
      {#if tests.isRunning}
        <button class="button" onclick={() => tests.stop()}>Stop</button>
      {:else}
        <button class="button" onclick={() => editing.test()}>Test All</button>
        <button class="button" onclick={() => editing.test({ path: file.path })}>Test File</button>
      {/if}
      <span aria-live="polite">{tests.isRunning ? "Testing… " : ""}{summary}</span>
      {#if device}<span class="dim device">on {backendNames[device.backend]}</span>{/if}
    </div>
    <div class="files">
      <List
        label="Tested files"
        items={files}
        key={({ path }) => path}
        isSelected={(it) => it === file}
        onselect={({ path }) => (chosen = path)}
      >
        {#snippet option(tested)}
          <div class="row">
            <VerdictIcon verdict={verdictOf(tested)} />
            <span class="name">{pathWithin(editing.project?.root, tested.path)}</span>
            <small>{tested.cases.length}</small>
          </div>
        {/snippet}
      </List>
    </div>
    <div class="cases">
      {#if failure}<pre role="alert">{relativeTo(file.path, failure)}</pre>{/if}
      {#if file.cases.length > 0}
        <List
          label="Cases"
          items={file.cases}
          isSelected={() => false}
          onselect={({ line = 1 }) => workbench.goTo({ file: file.path, line, column: 1 })}
        >
          {#snippet option(test)}
            {const result = $derived(tests.resultOf(file, test))}
            <div class="row">
              <VerdictIcon verdict={result?.verdict} />
              <b>{test.entry}</b>
              <code class="name">{test.label}</code>
              {#if result?.verdict === "unchecked"}<small>{wording.unchecked}</small>{/if}
              {#if test.line}<small>line {test.line}</small>{/if}
            </div>
            {#if result?.message}<pre>{relativeTo(file.path, result.message)}</pre>{/if}
          {/snippet}
        </List>
      {:else if !failure}
        <Empty title="No cases">This file passes if the compiler rejects it.</Empty>
      {/if}
    </div>
  </div>
{:else if tests.files}
  <Empty title="No test blocks">
    Write a comment line <code>-- ==</code>, and below it <code>{"-- input { 1 2 } output { 3 }"}</code>.
  </Empty>
{/if}

<style>
  .tests {
    display: grid;
    grid-template: auto minmax(0, 1fr) / minmax(180px, 1fr) 3fr;
    height: 100%;
  }
  .bar {
    display: flex;
    grid-column: span 2;
    align-items: center;
    gap: 6px;
    padding: 5px 12px;
    border-bottom: 1px solid var(--line-soft);
  }
  .bar span {
    margin-left: 6px;
  }
  .bar .device {
    margin-left: auto;
  }
  .files,
  .cases {
    overflow: auto;
  }
  .files {
    border-right: 1px solid var(--line-soft);
  }
  .row {
    display: flex;
    align-items: center;
    gap: 8px;
    white-space: nowrap;
  }
  .row :global(svg) {
    flex: none;
  }
  .name {
    flex: 1;
    overflow: hidden;
    text-overflow: ellipsis;
  }
  b {
    font-weight: 550;
  }
  small {
    color: var(--text-dim);
    font-size: 11px;
  }
  pre {
    margin: 4px 0 4px 22px;
    color: var(--error);
    white-space: pre-wrap;
    user-select: text;
  }
  [role="alert"] {
    margin: 8px 12px;
  }
</style>
