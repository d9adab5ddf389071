<!-- The pipeline, which can be changed, beside the IR after the chosen pass. -->
<script lang="ts">
  import ArrowDown from "@lucide/svelte/icons/arrow-down";
  import ArrowUp from "@lucide/svelte/icons/arrow-up";
  import type { SourceRange } from "../../compiler/syntax/source.ts";
  import { formatCount, formatDuration } from "../../profiles/format.ts";
  import { request } from "../bridge.ts";
  import { Answer } from "../state/answer.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import Segments from "../widgets/segments.svelte";
  import Split from "../widgets/split.svelte";
  import Subpane from "../widgets/subpane.svelte";
  import type { PlannedPass } from "./explorer.svelte.ts";
  import IrView from "./ir-view.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { explorer } = $derived(workbench);

  let chosen = $state(0);
  let form: "Changes" | "IR" = $state("Changes");
  let isNarrowed = $state(false);

  const compilation = $derived(explorer.compilation && { ...explorer.compilation, passes: explorer.choice });
  const steps = new Answer(() => compilation && request("passes", compilation), { showsFailure: true });
  const plan: readonly PlannedPass[] = $derived(
    explorer.plan ?? steps.value?.map((step) => ({ ...step, isOn: true })) ?? [],
  );
  /** A pass that is off stands for the IR that reaches it. */
  const stepOf = (row: number) => plan.slice(0, row + 1).filter(({ isOn }) => isOn).length - 1;

  /** The editor's selection, or else the line of its cursor. */
  const within: SourceRange | undefined = $derived.by(() => {
    const { active } = workbench.documents;
    if (!isNarrowed || !active) return undefined;
    const { selection, doc } = active.view.state;
    const line = doc.lineAt(Math.min(active.cursor, doc.length));
    const { from, to } = selection.main.empty ? line : selection.main;
    const [first, last] = [doc.lineAt(from), doc.lineAt(to)];
    return {
      file: active.path,
      line: first.number,
      column: from - first.from + 1,
      endLine: last.number,
      endColumn: to - last.from + 1,
    };
  });

  const lines = new Answer(
    () => {
      const [step, asChanges] = [stepOf(chosen), form === "Changes" && plan.at(chosen)?.isOn === true];
      return compilation && step >= 0 ? request("irAfter", compilation, step, asChanges, within) : undefined;
    },
    { showsFailure: true },
  );
  const count = (change: string) => lines.value?.filter((line) => line.change === change).length ?? 0;

  /** The passes that make memory and kernels stay last. */
  const canSwap = (row: number) =>
    row > 0 && row + 1 <= plan.findLastIndex(({ isOptional }, at) => isOptional && at < plan.length - 1);

  function move(by: -1 | 1) {
    explorer.plan = plan.with(chosen, plan[chosen + by]).with(chosen + by, plan[chosen]);
    chosen += by;
  }
</script>

{#snippet pipeline()}
  <div class="passes" role="group" aria-label="Passes" data-keeps-focus>
    {#each plan as pass, row (row)}
      {const step = $derived(pass.isOn ? steps.value?.[stepOf(row)] : undefined)}
      <div class={["pass", { chosen: row === chosen }]}>
        <input
          type="checkbox"
          aria-label="Run {pass.name}"
          checked={pass.isOn}
          disabled={!pass.isOptional}
          onchange={() => (explorer.plan = plan.with(row, { ...pass, isOn: !pass.isOn }))}
        />
        <button aria-pressed={row === chosen} onclick={() => (chosen = row)}>
          <span class={{ dim: !pass.isOn }}>{pass.name}</span>
          <span class="dim" title="Statements after it">{step && formatCount(step.statements)}</span>
          <span class="dim">{step && formatDuration(1000 * step.ms)}</span>
        </button>
      </div>
    {/each}
  </div>
{/snippet}

{#snippet ir()}
  <Subpane>
    {#snippet header()}
      <button class="icon" aria-label="Run this pass earlier" disabled={!canSwap(chosen - 1)} onclick={() => move(-1)}>
        <ArrowUp size={14} />
      </button>
      <button class="icon" aria-label="Run this pass later" disabled={!canSwap(chosen)} onclick={() => move(1)}>
        <ArrowDown size={14} />
      </button>
      <Segments label="Form" items={["Changes", "IR"]} selected={form} onselect={(it) => (form = it)} />
      <label><input type="checkbox" bind:checked={isNarrowed} /> Only the selected source</label>
      {#if form === "Changes" && chosen > 0}
        <span class="count" data-testid="ir-changes">{count("added")} added, {count("removed")} removed</span>
      {/if}
    {/snippet}
    {#if steps.failure ?? lines.failure}
      <Empty title="This pipeline gives no IR">{steps.failure ?? lines.failure}</Empty>
    {:else if lines.value}
      <IrView lines={lines.value} onpoint={(source) => isNarrowed || explorer.point([source])} />
    {/if}
  </Subpane>
{/snippet}

<Split name="passes" initial={0.3} first={pipeline} second={ir} />

<style>
  .passes {
    height: 100%;
    padding: 4px 6px;
    overflow: auto;
  }
  .pass,
  label {
    display: flex;
    align-items: center;
    gap: 2px;
    border-radius: 5px;
  }
  .chosen {
    background: var(--selected);
  }
  .pass button {
    display: grid;
    flex: 1;
    grid-template-columns: 1fr 50px 62px;
    height: 24px;
    padding: 3px 6px;
    text-align: right;
    white-space: nowrap;

    & > :first-child {
      overflow: hidden;
      text-align: left;
      text-overflow: ellipsis;
    }
  }
  .count {
    margin-left: auto;
  }
</style>
