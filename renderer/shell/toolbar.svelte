<script lang="ts">
  import Play from "@lucide/svelte/icons/play";
  import Square from "@lucide/svelte/icons/square";
  import { isProgram } from "../../profiles/language-text.ts";
  import type { Stage } from "../../profiles/run.ts";
  import ToolchainMenu from "../compare/toolchain-menu.svelte";
  import LaunchButton from "../launch/launch-button.svelte";
  import Headline from "../runs/headline.svelte";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import DeviceMenu from "../targets/device-menu.svelte";
  import ProbeButtons from "../trace/probe-buttons.svelte";
  import InputPicker from "./input-picker.svelte";

  const { workbench }: { workbench: Workbench } = $props();

  const stages: readonly Stage[] = ["compiling", "preparing", "tracing", "timing", "storing"];
  const { program, documents, runs } = $derived(workbench);
  const entry = $derived(program?.entry);
  const outline = $derived(program?.outline);
</script>

<div role="toolbar" aria-label="Run">
  <label class="field program">
    <span class="unseen">Program</span>
    <select
      value={program?.path ?? ""}
      disabled={!program}
      onchange={({ currentTarget }) => workbench.chooseProgram(currentTarget.value)}
    >
      {#if !program}<option value="">No program</option>{/if}
      {#each documents.files.filter(({ path }) => isProgram(path)) as { path, title } (path)}<option value={path}>
          {title}
        </option>{/each}
    </select>
  </label>
  <label class="field entry">
    <span>{outline?.kernels ? "Kernel" : "Entry"}</span>
    <select
      value={program?.entryName ?? ""}
      disabled={!program?.entryName}
      onchange={({ currentTarget }) => program?.chooseEntry(currentTarget.value)}
    >
      {#each outline?.kernels ?? program?.checked.entries ?? [] as { name }, position (position)}
        <option value={name}>{name}</option>
      {:else}
        <option value="">{outline && !outline.kernels ? "main" : program?.isCurrent === false ? "…" : "none"}</option>
      {/each}
    </select>
  </label>
  {#if program && entry}<InputPicker {program} {entry} />{/if}
  {#if program && outline}<LaunchButton {program} {outline} onopen={() => workbench.obey("show-launch")} />{/if}
  <DeviceMenu {workbench} />
  <ToolchainMenu toolchains={workbench.toolchains} />
  <button
    class={["button", !runs.progress && "primary"]}
    disabled={!program && !runs.progress}
    title={runs.progress ? "Ctrl+." : "Ctrl+Enter"}
    onclick={() => workbench.obey(runs.progress ? "cancel" : "run")}
  >
    {#if runs.progress}
      <Square size={10} fill="currentColor" />Cancel
    {:else}
      <Play size={11} fill="currentColor" />Run
    {/if}
  </button>
  <ProbeButtons {workbench} />
  <Headline {workbench} />
  <!-- It moves by steps: an animation would take processor time from the run that is being measured. -->
  {#if runs.progress}
    {const { stage, share } = $derived(runs.progress)}
    <progress aria-label="Progress" value={share ?? (stages.indexOf(stage) + 1) / (stages.length + 1)}></progress>
  {/if}
</div>

<style>
  [role="toolbar"] {
    position: relative;
    display: flex;
    align-items: center;
    gap: 6px;
    height: 42px;
    padding: 0 12px 0 8px;
    border-bottom: 1px solid var(--line);
    background: var(--sunken);
  }
  .program {
    flex-shrink: 0;
    max-width: 180px;
    font-weight: 550;
  }
  .entry {
    flex-shrink: 0;
    max-width: 170px;
  }
  .button {
    flex: 0 0 78px;
  }
  progress {
    position: absolute;
    inset: auto 0 -1px;
    width: 100%;
    height: 2px;
    appearance: none;
  }
  progress::-webkit-progress-bar {
    background: none;
  }
  progress::-webkit-progress-value {
    background: var(--accent);
  }
</style>
