<!-- Buttons that save a chart. They show while the pointer is over their parent, which must be positioned. -->
<script lang="ts">
  import Download from "@lucide/svelte/icons/download";
  import { request } from "../bridge.ts";

  interface Props {
    label: string;
    chart: () => SVGSVGElement | null | undefined;
  }
  const { label, chart }: Props = $props();
  const formats = ["png", "svg"] as const;

  async function save(format: "png" | "svg") {
    const [element, title] = [chart(), label];
    if (!element) return;
    const { pngOf, svgOf } = await import("./images.ts");
    await request(
      "saveImage",
      title,
      format,
      format === "svg" ? new TextEncoder().encode(svgOf(element)) : await pngOf(element),
    );
  }
</script>

<div>
  <Download size={11} aria-hidden="true" />
  {#each formats as format (format)}
    {const name = format.toUpperCase()}
    <button aria-label="Save as {name}: {label}" title="Save as {name}" onclick={() => save(format)}>{name}</button>
  {/each}
</div>

<style>
  div {
    position: absolute;
    top: 4px;
    right: 6px;
    display: flex;
    align-items: center;
    padding: 0 2px 0 6px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--raised);
    color: var(--text-dim);
    opacity: 0;
  }
  :global(:hover) > div,
  div:focus-within {
    opacity: 1;
  }
  button {
    padding: 2px 4px;
    font-size: 10.5px;
    font-weight: 550;
  }
  button:hover {
    color: var(--accent);
  }
</style>
