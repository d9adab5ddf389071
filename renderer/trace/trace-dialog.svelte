<!-- Asks which program to trace or check. -->
<script lang="ts">
  import type { TraceForm } from "../../electron/inspect-requests.ts";
  import { request } from "../bridge.ts";
  import { fileName } from "../labels.ts";
  import { Preference } from "../state/preference.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Dialog from "../widgets/dialog.svelte";

  const { workbench }: { workbench: Workbench } = $props();
  const { inspection } = $derived(workbench);

  const last = new Preference<TraceForm>("traced command", {
    commandLine: "",
    folder: "",
    isSent: false,
    isSynchronous: false,
    counters: false,
  });
  const target = $derived(workbench.device?.target);
  const form = $state({ ...last.value });

  function close() {
    inspection.isAskingWhatToTrace = false;
    inspection.partToTrace = undefined;
  }

  async function browse() {
    const path = await request("chooseExecutable");
    if (path === undefined) return;
    const name = fileName(path);
    form.isSent = true;
    form.folder = path.slice(0, -name.length);
    form.commandLine = `./${name.replace(/[^\p{L}\d_.-]/gu, "\\$&")}`;
  }

  function submit(event: SubmitEvent) {
    event.preventDefault();
    last.value = { ...form };
    const filled = { ...form, target, filter: inspection.partToTrace };
    close();
    void (event.submitter?.id === "check-command" ? inspection.runCheck(filled) : inspection.trace(filled));
  }
</script>

<Dialog label="Trace a program" width={560} onclose={close}>
  <form onsubmit={submit}>
    <h2>Trace a program{target && ` on ${target}`}</h2>
    <p class="dim">
      Any program that uses OpenCL or CUDA, as it is.{#if inspection.partToTrace}&nbsp;Only the part that you chose is
        kept.{/if}
    </p>
    <label for="trace-command">Command</label>
    <input
      id="trace-command"
      required
      spellcheck="false"
      placeholder="./program --size 1000 < input"
      bind:value={form.commandLine}
    />
    <button class="button" type="button" onclick={browse}>Browse…</button>
    <label for="trace-folder">Folder</label>
    <input id="trace-folder" spellcheck="false" placeholder="~" bind:value={form.folder} />
    {#if target}
      <label class="choice">
        <input type="checkbox" bind:checked={form.isSent} />Send ./program
        <span class="dim">from that folder of this machine; otherwise both are {target}'s</span>
      </label>
    {/if}
    <label class="choice">
      <input type="checkbox" bind:checked={form.isSynchronous} />Synchronous
      <span class="dim">waits after each operation</span>
    </label>
    <label class="choice">
      <input type="checkbox" bind:checked={form.counters} />Hardware counters
      <span class="dim">on CUDA; runs the program twice</span>
    </label>
    <footer>
      <button class="button primary">Trace</button>
      {#if !target}<button class="button" id="check-command" title="Look for invalid accesses and races">
          Check
        </button>{/if}
      <button class="button" type="button" onclick={close}>Cancel</button>
    </footer>
  </form>
</Dialog>

<style>
  form {
    display: grid;
    grid-template-columns: auto 1fr auto;
    align-items: center;
    gap: 8px 10px;
    padding: 16px 18px;
  }
  h2,
  p,
  footer {
    grid-column: 1 / 4;
    margin: 0;
  }
  h2 {
    margin-bottom: -6px;
    font-size: 14px;
    font-weight: 600;
  }
  p {
    margin-bottom: 4px;
  }
  input:not([type]) {
    height: 26px;
    padding: 0 8px;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--surface);
    color: inherit;
    font: 12px var(--mono);
  }
  .choice {
    display: flex;
    grid-column: 2 / 4;
    align-items: center;
    gap: 6px;
  }
  .choice input {
    margin: 0;
  }
  footer {
    display: flex;
    flex-direction: row-reverse;
    gap: 8px;
    margin-top: 6px;
  }
</style>
