<script lang="ts">
  import Circle from "@lucide/svelte/icons/circle";
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import CircleDashed from "@lucide/svelte/icons/circle-dashed";
  import CircleDot from "@lucide/svelte/icons/circle-dot";
  import CircleMinus from "@lucide/svelte/icons/circle-minus";
  import CircleX from "@lucide/svelte/icons/circle-x";
  import type { Verdict } from "../state/tests.svelte.ts";

  const { verdict }: { verdict: Verdict | undefined } = $props();
  const looks = {
    passed: [CircleCheck, "--good"],
    unchecked: [CircleCheck, "--text-faint"],
    failed: [CircleX, "--error"],
    skipped: [CircleMinus, "--text-faint"],
    waiting: [CircleDashed, "--text-faint"],
    running: [CircleDot, "--accent"],
    "not run": [Circle, "--text-faint"],
  } as const;
  const [Icon, colour] = $derived(looks[verdict ?? "not run"]);
</script>

<Icon size={14} color="var({colour})" role="img" aria-label={verdict ?? "not run"} />
