<!-- What each of a kernel's parameters is given. -->
<script lang="ts">
  import type { ArrayForm, KernelForm, Parameter } from "../../profiles/languages/shapes.ts";
  import TextField from "./text-field.svelte";

  interface Props {
    parameters: readonly Parameter[];
    given: KernelForm["arguments"];
    onedit: (name: string, value: string | ArrayForm) => void;
  }
  const { parameters, given, onedit }: Props = $props();

  const uses = { input: "Input", output: "Output", both: "In and out" };
  const roles = {
    ...{ scalar: "Value", local: "Local length", unsupported: "Not supported" },
    ...{ "template type": "Template", "template value": "Template" },
  };
</script>

<table class="spread" aria-label="Arguments">
  <thead><tr><th>Parameter</th><th>Use</th><th>Shape or value</th><th>Data</th></tr></thead>
  <tbody>
    {#each parameters as { name, type, kind }, at (at)}
      {const value = $derived(given[name])}
      <tr>
        <th><code><span class="dim">{type}</span> {name}</code></th>
        {#if typeof value === "object"}
          <td>
            <div class="field">
              <select
                aria-label="Use of {name}"
                value={value.use}
                onchange={({ currentTarget }) =>
                  onedit(name, { ...value, use: currentTarget.value as ArrayForm["use"], data: value.data || "0..1" })}
              >
                {#each Object.entries(uses) as [use, text] (use)}<option value={use}>{text}</option>{/each}
              </select>
            </div>
          </td>
          <td>
            <TextField
              label="Shape of {name}"
              hint="Outermost first, as in: rows, columns"
              value={value.shape}
              onedit={(shape) => onedit(name, { ...value, shape })}
            />
          </td>
          <td>
            {#if value.use === "output"}
              <span class="dim">starts as zeros</span>
            {:else}
              <TextField
                label="Data of {name}"
                hint="Random bounds such as 0..n-1, a constant, or a file such as a.npy"
                value={value.data}
                onedit={(data) => onedit(name, { ...value, data })}
              />
            {/if}
          </td>
        {:else if kind !== "array"}
          <td><span class="dim">{roles[kind]}</span></td>
          <td>
            {#if kind !== "unsupported"}<TextField
                label="Value of {name}"
                {value}
                onedit={(text) => onedit(name, text)}
              />{/if}
          </td>
          <td></td>
        {/if}
      </tr>
    {/each}
  </tbody>
</table>

<style>
  th,
  td {
    height: 28px;
    padding: 0 8px 0 0;
    font-weight: 400;
    text-align: left;
  }
  th:first-child {
    width: 1%;
    padding: 0 16px 0 12px;
  }
  td:nth-child(2) {
    width: 108px;
  }
  td > span,
  thead th + th {
    padding-left: 8px;
  }
  thead th {
    color: var(--text-dim);
    font-size: 11px;
    font-weight: 500;
  }
  .field {
    height: 23px;
    border-radius: 5px;
  }
  .field > select {
    color: var(--text);
  }
</style>
