<!-- One piece of generated code, with the selected kernel lit and scrolled to. -->
<script lang="ts">
  import { EditorState } from "@codemirror/state";
  import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
  import type { CodeDump } from "../../profiles/run.ts";
  import { codeExtensions, litLayer } from "../editor/code-view.ts";
  import type { ShownRun } from "../state/runs.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import { findKernels } from "./kernel-lines.ts";
  import { languages } from "./languages.ts";

  interface Props {
    workbench: Workbench;
    shown: ShownRun;
    dump: CodeDump;
    code: string;
    /** Whether `code` is a binary's strings rather than its bytes. */
    showsStrings: boolean;
  }
  const { workbench, shown, dump, code, showsStrings }: Props = $props();

  const kernels = $derived(shown.run.kernels);
  const showsBytes = $derived(dump.language === "hex" && !showsStrings);
  const linesByName = $derived(
    findKernels(
      showsBytes ? "" : code,
      kernels.map(({ name }) => name),
    ),
  );
  const view = $derived(
    new EditorView({
      doc: code,
      extensions: [
        codeExtensions(dump.title),
        languages[dump.language],
        showsBytes ? [] : lineNumbers(),
        EditorState.readOnly.of(true),
      ],
    }),
  );
  const lit = Decoration.line({ class: "cm-lit-line" });

  function scrollTo(name: string | undefined) {
    const lines = linesByName.get(name ?? "");
    if (!lines) return;
    const { from } = view.state.doc.line(lines.first);
    view.dispatch({
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(from, { y: "start", yMargin: 4 }),
    });
  }

  // The runtime's declarations come first, and are not what anyone is looking for.
  $effect(() => scrollTo(kernels.at(0)?.name));

  $effect(() => {
    const { kernel, origin } = workbench.selection ?? {};
    const { first = 1, last = 0 } = linesByName.get(kernel?.name ?? "") ?? {};
    const marks = Array.from({ length: last - first + 1 }, (_, at) => lit.range(view.state.doc.line(first + at).from));
    litLayer.set(view, Decoration.set(marks));
    if (origin !== "code") scrollTo(kernel?.name);
  });

  function selectKernel() {
    const { number } = view.state.doc.lineAt(view.state.selection.main.head);
    const kernel = kernels.find(({ name }) => {
      const lines = linesByName.get(name);
      return lines && lines.first <= number && number <= lines.last;
    });
    if (kernel && kernel !== workbench.selection?.kernel) workbench.selectKernel(kernel, "code");
  }

  function attachView(parent: HTMLElement) {
    const attached = view;
    parent.append(attached.dom);
    attached.contentDOM.addEventListener("click", selectKernel);
    return () => attached.destroy();
  }
</script>

<div class="code-host generated" data-keeps-focus {@attach attachView}></div>
