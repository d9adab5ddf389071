<!-- One text of a launch form. -->
<script lang="ts">
  interface Props {
    label: string;
    value: string | undefined;
    hint?: string;
    placeholder?: string;
    onedit: (text: string) => void;
  }
  const { label, value = "", hint, placeholder, onedit }: Props = $props();
</script>

<input
  aria-label={label}
  title={hint}
  spellcheck="false"
  {value}
  {placeholder}
  oninput={({ currentTarget }) => onedit(currentTarget.value)}
/>

<style>
  input {
    width: 100%;
    min-width: 0;
    height: 23px;
    padding: 0 7px;
    border: 1px solid var(--line);
    border-radius: 5px;
    background: var(--raised);
    color: inherit;
    font: 11.5px var(--mono);
    font-variant-ligatures: none;
  }
  input::placeholder {
    color: var(--text-faint);
  }
</style>
