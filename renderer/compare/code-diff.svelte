<!-- Two runs' source or generated code, side by side. Kernel code follows the selection. -->
<script lang="ts">
  import { goToNextChunk, goToPreviousChunk, MergeView } from "@codemirror/merge";
  import { EditorState } from "@codemirror/state";
  import { EditorView, lineNumbers } from "@codemirror/view";
  import ChevronDown from "@lucide/svelte/icons/chevron-down";
  import ChevronUp from "@lucide/svelte/icons/chevron-up";
  import type { Comparison, DiffOutcome, DiffSubject } from "../../profiles/compare/shapes.ts";
  import { describeMatch, listKernels } from "../../profiles/compare/words.ts";
  import { plural } from "../../profiles/format.ts";
  import { messageOf, request } from "../bridge.ts";
  import { codeExtensions } from "../editor/code-view.ts";
  import { futhark } from "../editor/futhark-language.ts";
  import { languages } from "../inspect/languages.ts";
  import Empty from "../widgets/empty.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import { diffByLines } from "./line-diff.ts";
  import type { Link } from "./linking.ts";

  const { comparison, link, subject }: { comparison: Comparison; link: Link; subject: DiffSubject } = $props();

  const languageOf = { source: futhark, ir: languages.c, kernel: languages.c, ptx: languages.ptx };

  const isByKernel = $derived(subject === "kernel" || subject === "ptx");
  const match = $derived(
    isByKernel ? (comparison.kernels.find(link.isSelected) ?? comparison.kernels.at(0)) : undefined,
  );
  let outcome: DiffOutcome | undefined = $state.raw();
  let chosenTitle: string | undefined = $state();
  let view: MergeView | undefined = $state.raw();

  $effect(() => {
    let isCurrent = true;
    outcome = undefined;
    void request("diff", comparison.before.id, comparison.after.id, { subject, kernels: match ? [match] : [] })
      .catch((error: unknown) => ({ absence: messageOf(error) }))
      .then((answer) => isCurrent && (outcome = answer));
    return () => (isCurrent = false);
  });

  const pairs = $derived(outcome && "pairs" in outcome ? outcome.pairs : []);
  const pair = $derived(
    pairs.find(({ title }) => title === chosenTitle) ??
      pairs.find(({ before, after }) => before !== after) ??
      pairs.at(0),
  );

  function attachView(parent: HTMLElement) {
    const side = (doc: string | undefined, name: string) => ({
      doc,
      extensions: [
        codeExtensions(name),
        languageOf[subject],
        lineNumbers(),
        EditorState.readOnly.of(true),
        EditorView.lineWrapping,
      ],
    });
    const merged = new MergeView({
      parent,
      a: side(pair?.before, "Code before"),
      b: side(pair?.after, "Code after"),
      collapseUnchanged: pair?.before === pair?.after ? undefined : { margin: 3, minSize: 6 },
      diffConfig: { override: diffByLines },
    });
    view = merged;
    return () => merged.destroy();
  }
</script>

<Subpane>
  {#snippet header()}
    {#if match}
      <label class="field">
        <span class="unseen">Kernel</span>
        <select
          value={comparison.kernels.indexOf(match)}
          onchange={({ currentTarget }) => link.select(comparison.kernels[Number(currentTarget.value)])}
        >
          {#each comparison.kernels as { before, after }, at (at)}
            <option value={at}>{listKernels(before)} → {listKernels(after)}</option>
          {/each}
        </select>
      </label>
      <span class="notes">{[describeMatch(match) || [], match.notes].flat().join(" · ")}</span>
    {:else if pairs.length === 1}
      {pair?.title}
    {:else if pair}
      <label class="field">
        <span class="unseen">File</span>
        <select value={pair.title} onchange={({ currentTarget }) => (chosenTitle = currentTarget.value)}>
          {#each pairs as { title }, at (at)}<option>{title}</option>{/each}
        </select>
      </label>
    {/if}
    {#if pair && view}
      <span class="count" data-testid="changes">
        {view.chunks.length > 0 ? plural(view.chunks.length, "change") : "No difference"}{subject === "source"
          ? ""
          : ", with names renumbered"}
      </span>
      <button class="icon" aria-label="Previous change" onclick={() => view && goToPreviousChunk(view.b)}>
        <ChevronUp size={14} />
      </button>
      <button class="icon" aria-label="Next change" onclick={() => view && goToNextChunk(view.b)}>
        <ChevronDown size={14} />
      </button>
    {/if}
  {/snippet}
  {#if pair}
    <div class="code-host generated" data-keeps-focus {@attach attachView}></div>
  {:else if outcome}
    <Empty title={"absence" in outcome ? outcome.absence : "Neither run has any."}>
      {subject === "ptx" ? "Runs on an NVIDIA GPU have PTX." : "Choose another view, or two runs that Kenaz compiled."}
    </Empty>
  {/if}
</Subpane>

<style>
  .field {
    height: 22px;
    color: var(--text);
  }
  .notes {
    overflow: hidden;
    text-overflow: ellipsis;
  }
  .count {
    margin-left: auto;
  }
  .code-host :global {
    .cm-mergeView {
      height: 100%;
    }
    .cm-mergeViewEditor + .cm-mergeViewEditor {
      border-left: 1px solid var(--line);
    }
    /* Both sides scroll as one, so each is as tall as its text. */
    .cm-mergeView .cm-editor .cm-scroller {
      contain: none;
    }
    .cm-merge-a {
      --change: var(--error);
    }
    .cm-merge-b {
      --change: var(--good);
    }
    .cm-editor .cm-changedLine {
      background: color-mix(in srgb, var(--change) 8%, transparent);
    }
    .cm-editor .cm-changedText {
      border-radius: 2px;
      background: color-mix(in srgb, var(--change) 22%, transparent);
    }
    .cm-editor .cm-changedLineGutter {
      background: var(--change);
    }
    .cm-editor .cm-collapsedLines {
      padding: 1px 8px;
      background: var(--sunken);
      color: var(--text-faint);
      font-family: Inter, sans-serif;
    }
  }
</style>
