<!-- How a program in OpenCL C, CUDA, C or C++ is built and run. Each edit is saved beside it at once. -->
<script lang="ts">
  import type { Form, KernelForm, Outline } from "../../profiles/languages/shapes.ts";
  import { fileName } from "../labels.ts";
  import type { Program } from "../state/program.svelte.ts";
  import type { Workbench } from "../state/workbench.svelte.ts";
  import Empty from "../widgets/empty.svelte";
  import ArgumentTable from "./argument-table.svelte";
  import { withKernel, withMacro } from "./edits.ts";
  import TextField from "./text-field.svelte";

  const { workbench, program, outline }: { workbench: Workbench; program: Program; outline: Outline } = $props();
  const { matrices, runs } = $derived(workbench);

  const form = $derived(program.form ?? {});
  const kernel = $derived(program.kernel);
  const saved = $derived(kernel && form.kernels?.[kernel.name]);
  /** What has just been typed is in the saved form before it is in the outline. */
  const launch = $derived(
    kernel &&
      (program.isCurrent
        ? kernel.form
        : { ...kernel.form, ...saved, arguments: { ...kernel.form.arguments, ...saved?.arguments } }),
  );
  const macros = $derived(Object.keys({ ...outline.macros, ...form.macros }));
  const problem = $derived(outline.problem ?? kernel?.problem);
  const words = $derived(
    outline.language === "opencl"
      ? { threads: "The global size, x first", block: "The local size. If empty, the driver chooses" }
      : { threads: "Threads in all, x first. The grid is as many blocks as cover them", block: "Threads in a block" },
  );

  const edit = (change: Form) => program.saveForm({ ...form, ...change });
  const editLaunch = (change: Partial<KernelForm>) =>
    kernel && launch && program.saveForm(withKernel(form, kernel.name, { ...launch, ...change }));

  function addMacro(field: HTMLInputElement) {
    const [, name, value = "1"] = /^\s*(?:-D\s*)?([A-Za-z_]\w*)\s*(?:=\s*(.+))?$/.exec(field.value) ?? [];
    if (!name) return;
    program.saveForm(withMacro(form, name, value));
    field.value = "";
  }

  function sweep(event: SubmitEvent) {
    event.preventDefault();
    const { device, toolchains } = workbench;
    workbench.panel = "matrix";
    void matrices.start({
      programs: [{ path: program.path, entry: kernel?.name }],
      ...{ sweep: matrices.sweep.value.trim() || suggestion, toolchains: [toolchains.chosen] },
      targets: device?.target ? [device.target] : undefined,
      devices: device && [{ backend: device.backend, device: device.id }],
    });
  }

  /** What decides the block, if anything does. */
  const suggestion = $derived.by(() => {
    if (!launch) return macros.length > 0 ? `${macros[0]}=8..32` : "flags=-O1,-O3";
    const isFlat = !/[,x×]/.test(launch.threads.replace(/[A-Za-z_][\w.]*/g, ""));
    const name = /^[A-Za-z_]\w*/.exec(launch.block)?.[0];
    return name ? `${name}=${isFlat ? "32..1024" : "4..32"}` : `block=${isFlat ? "32..1024" : "8x8,16x16,32x8,32x32"}`;
  });
</script>

{#snippet row(
  label: string,
  value: string | undefined,
  hint: string,
  onedit: (text: string) => void,
  placeholder?: string,
)}
  <span>{label}</span><TextField {label} {value} {hint} {onedit} {placeholder} />
{/snippet}

{#if !program.form}
  <Empty title="The form cannot be read">{outline.problem} Put it right, or delete it.</Empty>
{:else if outline.kernels && !kernel}
  <Empty title="This file has no kernel">Define one, and its arguments and launch shape appear here.</Empty>
{:else}
  <div class="launch">
    <div class="part">
      {#if kernel && launch}
        <ArgumentTable
          parameters={kernel.parameters}
          given={launch.arguments}
          onedit={(name, value) => editLaunch({ arguments: { ...launch.arguments, [name]: value } })}
        />
      {:else}
        <div class="fields">
          {@render row(
            "Arguments",
            form.arguments,
            "$NAME stands for a macro",
            (text) => edit({ arguments: text }),
            "1000 < input",
          )}
          {@render row(
            "Build command",
            form.build,
            "A shell command, in the file's folder. It gets the macros, $COMPILER and $FLAGS",
            (build) => edit({ build }),
            "None: Kenaz compiles this file",
          )}
          {#if form.build}
            {@render row("It makes", form.program, "The executable", (text) => edit({ program: text }), "build/solver")}
          {/if}
        </div>
      {/if}
    </div>
    <div class="part">
      <div class="fields">
        {#if launch}
          {@render row("Threads", launch.threads, words.threads, (threads) => editLaunch({ threads }))}
          {@render row(
            "Block",
            launch.block,
            words.block,
            (block) => editLaunch({ block }),
            outline.language === "opencl" ? "the driver's choice" : "",
          )}
          {#if outline.language === "cuda"}
            {@render row(
              "Shared bytes",
              launch.shared,
              "For extern __shared__",
              (shared) => editLaunch({ shared }),
              "0",
            )}
          {/if}
        {/if}
        {#each macros as name (name)}
          {@render row(
            name,
            form.macros?.[name],
            "Takes the place of the source's definition",
            (value) => program.saveForm(withMacro(form, name, value)),
            outline.macros[name],
          )}
        {/each}
        <label for="new-macro">New macro</label>
        <div class="field">
          <input
            id="new-macro"
            placeholder="NAME=VALUE"
            spellcheck="false"
            onchange={({ currentTarget }) => addMacro(currentTarget)}
          />
        </div>
        {@render row("Flags", form.flags, "For the compiler", (flags) => edit({ flags }))}
      </div>
    </div>
    <footer>
      {#if problem}
        <span class="problem" role="alert">{problem}</span>
      {:else}
        <span data-testid="launch-summary">
          {kernel?.summary ?? ""}
          <span class="dim">
            {kernel?.isGuessed ? "Guessed from the source. Edits are saved" : "Saved"} in {fileName(
              program.path,
            )}.launch.json
          </span>
        </span>
      {/if}
      <form onsubmit={sweep}>
        <label class="field" title="The block, macros, scalar parameters or flags, as in: block=32..1024 TILE=8,16">
          <span>Sweep</span>
          <input bind:value={matrices.sweep.value} placeholder={suggestion} size="28" spellcheck="false" />
        </label>
        <button class="button" disabled={runs.progress !== undefined}>Run sweep</button>
      </form>
    </footer>
  </div>
{/if}

<style>
  .launch {
    display: grid;
    grid-template: minmax(0, 1fr) auto / minmax(0, 3fr) minmax(0, 2fr);
    height: 100%;
  }
  .part {
    overflow: auto;
  }
  .part + .part {
    border-left: 1px solid var(--line);
  }
  .fields {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    align-items: center;
    gap: 5px 12px;
    padding: 10px 12px;
  }
  .fields > :is(span, label) {
    color: var(--text-dim);
  }
  .fields .field {
    height: 23px;
    border-radius: 5px;
    font: 11.5px var(--mono);
  }
  footer,
  form {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  footer {
    grid-column: 1 / 3;
    justify-content: space-between;
    padding: 5px 12px;
    border-top: 1px solid var(--line);
  }
  form {
    flex: none;
  }
  .problem {
    color: var(--error);
  }
</style>
