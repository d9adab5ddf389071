<!-- What the next matrix is to hold. -->
<script lang="ts">
  import { isProgram } from "../../profiles/language-text.ts";
  import { backendNames } from "../labels.ts";
  import { deviceKey } from "../state/program.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import TickList from "./tick-list.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { matrices, toolchains, targets, program, device, documents, runs } = $derived(workbench);
  const devices = $derived(workbench.allDevices.filter(({ target }) => target === device?.target));

  /** Stands for whatever the toolbar's input is, since an offer's label says nothing of other programs. */
  const toolbarInput = "";

  const options = $derived({
    programs: documents.files
      .filter(({ path }) => isProgram(path))
      .map(({ path, title }) => ({ key: path, text: title })),
    inputs: [
      { key: toolbarInput, text: "As in the toolbar" },
      ...(program?.entry?.inputs ?? []).map(({ label }) => ({ key: label, text: label })),
    ],
    toolchains: toolchains.offered.map(({ name }) => ({ key: name, text: name })),
    targets: ["local", ...targets.list.map(({ name }) => name)].map((name) => ({ key: name, text: name })),
    devices: devices.map((it) => ({ key: deviceKey(it), text: `${backendNames[it.backend]} · ${it.name}` })),
  });
  type Kind = keyof typeof options;

  const fallbacks = $derived({
    programs: program?.path,
    inputs: toolbarInput,
    toolchains: toolchains.chosen,
    targets: device?.target ?? "local",
    devices: device && deviceKey(device),
  });

  function tickedOf(kind: Kind): string[] {
    const keys = options[kind].map(({ key }) => key);
    const ticked = keys.filter((key) => matrices.ticked[kind].value.includes(key));
    return ticked.length > 0 ? ticked : keys.filter((key) => key === fallbacks[kind]);
  }

  const hasCluster = $derived(
    targets.list.some(({ name, slurm }) => slurm !== undefined && tickedOf("targets").includes(name)),
  );

  function start(event: SubmitEvent) {
    event.preventDefault();
    const inputs = tickedOf("inputs").flatMap(
      (key) =>
        (key === toolbarInput ? program?.input : program?.entry?.inputs.find(({ label }) => label === key)?.input) ??
        [],
    );
    void matrices.start({
      programs: tickedOf("programs").map((path) =>
        path === program?.path ? { path, entry: program.entryName, inputs } : { path, inputs: "tests" },
      ),
      sizes: matrices.sizes.value,
      toolchains: tickedOf("toolchains"),
      targets: tickedOf("targets"),
      jobs: hasCluster ? (matrices.jobs.value ?? 1) : undefined,
      devices: devices.flatMap((it) =>
        tickedOf("devices").includes(deviceKey(it)) ? { backend: it.backend, device: it.id } : [],
      ),
    });
  }
</script>

{#snippet list(label: string, kind: Kind)}
  <TickList
    {label}
    options={options[kind]}
    ticked={tickedOf(kind)}
    onchange={(ticked) => (matrices.ticked[kind].value = ticked)}
  >
    {#if kind === "toolchains"}
      <button class="link" onclick={() => (toolchains.isManaging = true)}>Add or remove…</button>
    {:else if kind === "targets"}
      <p class="dim">They share the rows, and each row stays on one device.</p>
      {#if hasCluster}
        <label class="field">
          <span>Slurm jobs</span><input type="number" min="1" max="64" bind:value={matrices.jobs.value} />
        </label>
      {/if}
    {:else if kind === "inputs"}
      <p class="dim">Other programs take their test blocks' inputs.</p>
    {/if}
  </TickList>
{/snippet}

<div class="form">
  {@render list("Programs", "programs")}
  {@render list("Inputs", "inputs")}
  {@render list("Compilers", "toolchains")}
  {#if targets.list.length > 0}{@render list("Targets", "targets")}{/if}
  {@render list("Devices", "devices")}
  <form onsubmit={start}>
    <label class="field" title="Sweeps n in a random input such as [n][3]f32, or else its largest dimension">
      <span>Sizes</span>
      <input bind:value={matrices.sizes.value} placeholder="1e3..1e6" size="12" spellcheck="false" />
    </label>
    <button class="button" disabled={!program || runs.progress !== undefined}>Run matrix</button>
  </form>
</div>

<style>
  .form,
  form {
    display: flex;
    align-items: center;
    gap: 6px;
    min-width: 0;
  }
  form {
    flex: none;
  }
  [type="number"] {
    width: 48px;
  }
  .link,
  p {
    margin: 4px 8px;
    font-size: 11px;
  }
</style>
