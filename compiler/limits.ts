/** How far a program may unfold while it is compiled. `docs/limits.md` states these. */
export const limits = {
  /** Calls that are inlined within each other. */
  callDepth: 10_000,
  /** Branches, loops and parallel operations within each other, once calls are inlined. */
  blockDepth: 2_000,
  /** Expressions evaluated and values passed in making one entry point, and how many more each character allows. */
  steps: 3_000_000,
  stepsPerCharacter: 20,
  moduleApplications: 100_000,
} as const;

export const withCommas = (count: number): string => `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");
