<!-- The toolbar's word on how a program in OpenCL C, CUDA, C or C++ will be run. It opens the form. -->
<script lang="ts">
  import type { Outline } from "../../profiles/languages/shapes.ts";
  import type { Program } from "../state/program.svelte.ts";

  const { program, outline, onopen }: { program: Program; outline: Outline; onopen: () => void } = $props();

  const problem = $derived(outline.problem ?? program.kernel?.problem);
  const text = $derived(
    program.kernel?.label ?? (outline.kernels ? "no kernel" : program.form?.arguments || "no arguments"),
  );
</script>

<button class="field" title={problem ?? "Arguments, launch shape, macros and flags"} onclick={onopen}>
  <span>Launch</span>
  <code class={{ problem }}>{problem ?? text}</code>
</button>

<style>
  button {
    flex: 1 1 260px;
    min-width: 150px;
    max-width: 560px;
    border: 1px solid var(--line);
    background: var(--raised);
  }
  button:hover {
    background-image: linear-gradient(var(--hover) 0 0);
  }
  code {
    padding: 0 8px;
    overflow: hidden;
    font-size: 11.5px;
    text-overflow: ellipsis;
  }
  .problem {
    color: var(--error);
    font-family: inherit;
  }
</style>
