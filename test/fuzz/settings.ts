/** How long the fuzzers run, and from which seed. By default each makes one quick, fixed round. */
export const seed = Number(process.env.KENAZ_FUZZ_SEED ?? 1);
export const seconds = Number(process.env.KENAZ_FUZZ_SECONDS ?? 0);

/** The seeds of the rounds that there is time for, and at least one. */
export function* rounds(share = 1) {
  const end = performance.now() + 1000 * seconds * share;
  let next = seed;
  do yield next++;
  while (performance.now() < end);
}
