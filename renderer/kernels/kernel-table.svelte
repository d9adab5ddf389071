<script lang="ts">
  import { fieldSets, fieldsFor, type Field, type FieldSet, type KernelRow } from "../../profiles/kernel-text.ts";
  import { placeName } from "../labels.ts";
  import { noteColumn, type Column } from "../widgets/columns.ts";
  import Table from "../widgets/table.svelte";
  import type { KernelView } from "./kernel-view.ts";

  const { view, fieldSet }: { view: KernelView; fieldSet: FieldSet } = $props();

  const columnOf = ({ title, hint, text, figure }: Field): Column<KernelRow> => ({
    title,
    hint,
    text: (row) => text(row) ?? "–",
    figure: figure && ((row) => figure(row) ?? -1),
    tone: (row) => (figure?.(row) ? undefined : "dim"),
  });

  const hasSources = $derived(view.rows.some(({ sources }) => sources.length > 0));
  const columns: Column<KernelRow>[] = $derived([
    { title: "Kernel", text: ({ name }) => name },
    ...(hasSources && fieldSet !== "Launch"
      ? [noteColumn<KernelRow>("Source", ({ sources: [main] }) => (main ? placeName(main) : ""))]
      : []),
    ...fieldsFor(fieldSets[fieldSet], view.rows).map(columnOf),
  ]);

  const hint = ({ name, kind, strategy, sources }: KernelRow) =>
    [name, strategy && `${kind}, ${strategy}`, [...new Set(sources.map(placeName))].join(", ")]
      .filter(Boolean)
      .join("\n");
</script>

<Table
  label="Kernels"
  {columns}
  rows={view.rows}
  sortedBy="Total"
  colour={view.shown.colourOf}
  {hint}
  isSelected={(row) => view.isSelected(row)}
  onselect={(row) => view.select(row)}
/>
