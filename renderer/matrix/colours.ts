/** Gives the items that have no colour yet those that the others leave free. */
export function filledColours(known: readonly (string | undefined)[]): string[] {
  const free = Array.from({ length: 10 }, (_, slot) => `var(--kernel-${slot})`).filter((it) => !known.includes(it));
  return known.map((colour) => colour ?? free.shift() ?? "var(--kernel-none)");
}
