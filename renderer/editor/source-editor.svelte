<!-- One open document, with the problems, costs and selection that belong to it. -->
<script lang="ts">
  import type { Extension } from "@codemirror/state";
  import { EditorView } from "@codemirror/view";
  import { getAbortSignal, untrack } from "svelte";
  import { on } from "svelte/events";
  import type { SourceRange } from "../../compiler/syntax/source.ts";
  import { isFuthark } from "../../profiles/language-text.ts";
  import { showFindings } from "../check/finding-marks.ts";
  import { showRemarks } from "../explain/remark-marks.ts";
  import { kernelsAt, showCosts } from "../kernels/cost-gutter.ts";
  import type { Tab } from "../state/groups.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { litLayer } from "./code-view.ts";
  import { markingDiagnostics } from "./diagnostics.ts";
  import { litMarks } from "./lighting.ts";
  import { asEditorText, locator } from "./places.ts";
  import { extensionsFor, preferences, vimKeys } from "./preferences.ts";
  import { resurvey } from "./survey.ts";

  const { workbench, tab }: { workbench: Workbench; tab: Tab } = $props();

  const { document, view } = $derived(tab);
  const settings = $derived(workbench.editing.settings);
  const isActive = $derived(workbench.documents.groups.focused.active === tab);
  const shown = $derived(workbench.runs.shown);
  const recorded = $derived(shown?.texts[document.path]);
  const recordedText = $derived(recorded === undefined ? undefined : asEditorText(recorded));
  const isEdited = $derived(recordedText?.eq(document.text) === false);

  /** Marks follow later edits by themselves, so this reads the text without depending on it. */
  function locatorOfRun() {
    const locate = recorded === undefined ? undefined : locator(recorded, view.state.doc);
    return (range: SourceRange) => (range.file === document.path ? locate?.(range) : undefined);
  }

  $effect(() => showCosts(view, shown, locatorOfRun()));

  $effect(() => {
    const { check } = workbench.inspection;
    showFindings(view, document.path, check?.ok && document.isFile ? check.report : undefined);
  });

  $effect(() => {
    const { said } = workbench.explorer;
    const wanted = settings.showsRemarks && document.isFile ? (said?.remarks ?? []) : [];
    // After an edit, the marks that are there have moved with it.
    if (wanted.length > 0 && said?.revision !== untrack(() => workbench.editing.revision)) return;
    untrack(() =>
      showRemarks(
        view,
        wanted.filter(({ source }) => source.file === document.path),
      ),
    );
  });

  $effect(() => {
    const extents = workbench.selection?.sources.map(locatorOfRun()).filter((extent) => extent !== undefined) ?? [];
    litLayer.set(view, litMarks(extents));
  });

  $effect(() => {
    const { program } = workbench;
    if (!document.isFile || program?.isCurrent === false) return;
    // What the file imports may have changed.
    resurvey(view);
    if (!program?.checked.files.includes(document.path)) return;
    const found = program.checked.diagnostics.filter(({ range }) => range.file === document.path);
    untrack(() => view.dispatch(markingDiagnostics(view.state, found)));
  });

  $effect(() => {
    const chosen = extensionsFor(settings, document.isFile && isFuthark(document.path));
    const apply = (keys: Extension) => view.dispatch({ effects: preferences.reconfigure([keys, chosen]) });
    const stale = getAbortSignal();
    if (settings.usesVim)
      void vimKeys((command) => workbench.obey(command)).then((keys) => stale.aborted || apply(keys));
    else untrack(() => apply([]));
  });

  $effect(() => {
    // Someone who is stepping through a table or a list keeps their place.
    if (isActive && !window.document.activeElement?.closest("[data-keeps-focus]")) untrack(() => view.focus());
  });

  /** A click on a line selects its kernel. Further clicks in the gutter go through the line's other kernels. */
  function selectKernel({ target, clientY }: MouseEvent) {
    if (
      !(target instanceof Element) ||
      !target.closest(".cm-line, .cm-gutter:not(.cm-foldGutter, .cm-breakpoint-gutter) .cm-gutterElement")
    )
      return;
    const kernels = kernelsAt(view, view.lineBlockAtHeight(clientY - view.documentTop).from);
    const selected = kernels.findIndex((kernel) => kernel === workbench.selection?.kernel);
    const step = selected < 0 || target.closest(".cm-gutters") ? 1 : 0;
    if (kernels.length > 0) workbench.selectKernel(kernels[(selected + step) % kernels.length], "source");
    else workbench.selection = undefined;
  }

  function click(event: MouseEvent) {
    const isLink =
      (event.ctrlKey || event.metaKey) && event.target instanceof Element && event.target.closest(".cm-line");
    if (isLink) void workbench.obey("go-to-definition");
    else selectKernel(event);
  }

  function attachView(parent: HTMLElement) {
    const { dom, scrollDOM, state } = view;
    parent.append(dom);
    // Leaving the page lost the browser's selection, which the view would otherwise believe to be still in place.
    untrack(() => view.setState(state));
    const top = EditorView.scrollIntoView(Math.min(tab.top, state.doc.length), { y: "start", yMargin: 0 });
    if (tab.top > 0) untrack(() => view.dispatch({ effects: top }));
    const stops = [
      on(dom, "click", click),
      on(scrollDOM, "scroll", () => (tab.top = view.lineBlockAtHeight(scrollDOM.scrollTop).from)),
    ];
    return () => stops.forEach((stop) => stop());
  }
</script>

<div class={["code-host", { edited: isEdited }]} style:font-size="{settings.fontSize}px" {@attach attachView}></div>

<style>
  .edited :global(.cm-cost-gutter) {
    opacity: 0.55;
  }
</style>
