<!-- One listing, with the selected kernel and the focus lit and scrolled to. -->
<script lang="ts">
  import { openSearchPanel } from "@codemirror/search";
  import { EditorState } from "@codemirror/state";
  import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
  import type { Listing } from "../../profiles/code/listing.ts";
  import { codeExtensions, litLayer } from "../editor/code-view.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import InstructionMix from "./instruction-mix.svelte";
  import { languages } from "./languages.ts";
  import { focusedLines, type Focus } from "./lighting.ts";

  interface Props {
    workbench: Workbench;
    listing: Listing;
    title: string;
    /** Whether it is the code of the run on show, and not a file's. */
    isLinked: boolean;
  }
  const { workbench, listing, title, isLinked }: Props = $props();

  const { inspection } = $derived(workbench);
  const ran = $derived(isLinked ? (workbench.runs.shown?.run.kernels ?? []) : []);
  const positionOf = (name: string | undefined) => listing.kernels.findIndex((kernel) => kernel.name === name);
  const selected = $derived(isLinked ? positionOf(workbench.selection?.kernel?.name) : -1);
  const focus: Focus = $derived(isLinked ? inspection.focus : {});
  const focused = $derived(focusedLines(listing, focus));
  /** The selected kernel, or else the costliest, is the one to read first. */
  const preferred = $derived([selected, ...ran.map(({ name }) => positionOf(name))].filter((at) => at >= 0));
  const firstFocused = $derived.by(() => {
    const firsts = new Map(focused.toReversed().map((line) => [listing.kernelOf[line], line]));
    return firsts.get(preferred.find((kernel) => firsts.has(kernel)) ?? NaN) ?? focused.at(0);
  });
  /** The kernel whose instructions are counted. Clicking in one that never ran changes it too. */
  let current = $derived(
    listing.kernelOf[firstFocused ?? -1] >= 0 ? listing.kernelOf[firstFocused ?? 0] : (preferred.at(0) ?? 0),
  );

  const view = $derived(
    new EditorView({
      doc: listing.text,
      extensions: [
        codeExtensions(title),
        languages[listing.language],
        listing.language === "hex" ? [] : lineNumbers(),
        EditorState.readOnly.of(true),
        EditorState.tabSize.of(listing.language === "c" ? 4 : 2),
        EditorView.updateListener.of(
          ({ transactions }) => transactions.some((it) => it.isUserEvent("select")) && point(),
        ),
      ],
    }),
  );
  export const find = () => openSearchPanel(view);

  const marks = {
    kernel: Decoration.line({ class: "cm-lit-line" }),
    focus: Decoration.line({ class: "cm-focus-line" }),
  };
  const startOf = (line: number) => view.state.doc.line(line + 1).from;

  $effect(() => {
    const ofKernel = selected < 0 ? [] : listing.kernelOf.flatMap((kernel, line) => (kernel === selected ? line : []));
    const ranges = [
      ...ofKernel.map((line) => marks.kernel.range(startOf(line))),
      ...focused.map((line) => marks.focus.range(startOf(line))),
    ];
    litLayer.set(view, Decoration.set(ranges, true));
  });

  function scrollTo(line: number, yMargin: number) {
    const anchor = startOf(line);
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start", yMargin }) });
  }

  const showKernel = (position: number) => listing.kernels[position] && scrollTo(listing.kernels[position].line - 1, 4);

  let hasScrolled = false;
  $effect(() => {
    if (firstFocused !== undefined && (focus.chooser !== listing || !hasScrolled)) scrollTo(firstFocused, 56);
    // The runtime's declarations come first, and are not what anyone is looking for.
    else if (!hasScrolled || (selected >= 0 && focus.chooser !== listing)) showKernel(preferred.at(0) ?? 0);
    hasScrolled = true;
  });

  function point() {
    const line = view.state.doc.lineAt(view.state.selection.main.head).number - 1;
    const position = listing.kernelOf[line] ?? -1;
    if (isLinked) {
      const sources = listing.sources[listing.sourceOf[line]] ?? [];
      const kernel = ran.find(({ name }) => name === listing.kernels[position]?.name);
      inspection.focus = { source: sources.at(0), codeLine: listing.codeLineOf[line], chooser: listing };
      workbench.select({ kernel, sources: sources.length > 0 ? sources : (kernel?.sources ?? []), origin: "code" });
    }
    if (position >= 0) current = position;
  }

  function choose(position: number) {
    const kernel = ran.find(({ name }) => name === listing.kernels[position].name);
    if (kernel) workbench.selectKernel(kernel);
    current = position;
    showKernel(position);
  }

  function attachView(parent: HTMLElement) {
    const attached = view;
    parent.append(attached.dom);
    return () => attached.destroy();
  }
</script>

<div class="listing">
  {#if listing.kernels.length > 0}
    <InstructionMix kernels={listing.kernels} {current} {ran} onchoose={choose} />
  {/if}
  <div class="text"><div class="code-host generated" data-keeps-focus {@attach attachView}></div></div>
</div>

<style>
  .listing {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  .text {
    position: relative;
    flex: 1;
    min-height: 0;
  }
  .code-host :global(.cm-line.cm-line.cm-line.cm-focus-line) {
    background: color-mix(in srgb, var(--lit) 22%, transparent);
  }
</style>
