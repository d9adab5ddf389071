<!-- Lists the remote targets, and adds more. -->
<script lang="ts">
  import type { KnownTarget } from "../../profiles/targets/shapes.ts";
  import { messageOf } from "../bridge.ts";
  import { backendNames } from "../labels.ts";
  import { deviceKey } from "../state/program.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Register from "../widgets/register.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { targets, runs } = $derived(workbench);

  const blank = { name: "", host: "", ssh: "", slurm: "", setup: "", folder: "", usesSlurm: false };
  let form = $state({ ...blank });
  let isAdding = $state(false);
  let refusal: string | undefined = $state();

  const edit = ({ devices: _devices, ...target }: KnownTarget) =>
    (form = { ...blank, ...target, usesSlurm: target.slurm !== undefined });

  async function add(event: SubmitEvent) {
    event.preventDefault();
    const { name, host, usesSlurm, slurm } = form;
    const [ssh, setup, folder] = [form.ssh, form.setup, form.folder].map((text) => text.trim() || undefined);
    const target = { name, host, ssh, setup, folder, slurm: usesSlurm ? slurm : undefined };
    [isAdding, refusal] = [true, undefined];
    try {
      await runs.occupy(
        async () => target,
        (it) => targets.add(it),
      );
      const best = targets.devices.find((device) => device.target === name.trim().normalize());
      if (best) workbench.chooseDevice(deviceKey(best));
      form = { ...blank };
    } catch (error) {
      refusal = messageOf(error);
    }
    isAdding = false;
  }
</script>

{#snippet field(label: string, key: Exclude<keyof typeof blank, "usesSlurm">, placeholder: string)}
  <label class="field wide">
    <span>{label}</span>
    <!-- svelte-ignore a11y_autofocus -->
    <input
      autofocus={key === "name"}
      bind:value={form[key]}
      {placeholder}
      required={key === "name" || key === "host"}
      spellcheck="false"
    />
  </label>
{/snippet}

<Register
  title="Remote targets"
  about="Hosts that your ssh reaches with no prompt. They need a C compiler and a driver, and no secret is stored."
  onclose={() => (targets.isManaging = false)}
>
  {#if targets.list.length > 0}
    <table>
      <thead><tr><th>Name</th><th>Host</th><th>Best device</th><th><span class="unseen">Actions</span></th></tr></thead>
      <tbody>
        {#each targets.list as target (target.name)}
          {const { name, host, slurm, devices = [] } = $derived(target)}
          <tr>
            <td>{name}</td>
            <td>
              <code>{host}</code>
              {#if slurm !== undefined}<span class="dim">Slurm {slurm}</span>{/if}
            </td>
            <td class="dim">
              {devices.length > 0 ? `${backendNames[devices[0].backend]} · ${devices[0].name}` : "not known"}
            </td>
            <td>
              <button class="link" aria-label="Edit {name}" onclick={() => edit(target)}>Edit</button>
              <button class="link" aria-label="Remove {name}" onclick={() => targets.remove(name)}>Remove</button>
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
  {/if}
  <form onsubmit={add}>
    <div>
      {@render field("Name", "name", "gpu")}
      {@render field("Host", "host", "me@gpu1.example.org")}
      {@render field("ssh options", "ssh", "-p 2222")}
    </div>
    <div>
      {@render field("Set-up", "setup", "module load cuda")}
      {@render field("Folder", "folder", "~/.cache/kenaz/remote")}
    </div>
    <div>
      <label class="choice"><input type="checkbox" bind:checked={form.usesSlurm} />Through Slurm</label>
      {#if form.usesSlurm}{@render field("srun options", "slurm", "--gpus=1 --time=30")}{/if}
      {#if isAdding}
        <button class="button" type="button" onclick={() => runs.cancel()}>Cancel</button>
      {:else}
        <button class="button primary" disabled={runs.progress !== undefined}>Connect</button>
      {/if}
    </div>
  </form>
  {#if refusal}<p class="slower" role="alert">{refusal}</p>{/if}
  {#snippet footer()}{#if isAdding}<span class="dim">{runs.progress?.message}…</span>{/if}{/snippet}
</Register>

<style>
  div,
  .choice {
    display: flex;
    align-items: center;
    gap: 8px;
  }
  div {
    width: 100%;
  }
  .choice input {
    margin: 0;
    accent-color: var(--accent-fill);
  }
  .button {
    margin-left: auto;
  }
  .link {
    margin-left: 8px;
  }
</style>
