/** The memory optimisations that a user can switch off, to measure what each is worth. All are on by default. */

export const switchVariables = {
  /** An array that is only written into another is computed straight into it. */
  inPlaceLowering: "IN_PLACE_LOWERING",
  /** An array that would only be copied somewhere is built there, or used where it is. */
  coalescing: "MEMORY_BLOCK_MERGING_COALESCING",
  /** A block goes back to the pool right after its last use, and not at the end of its scope. */
  reuse: "MEMORY_BLOCK_MERGING_REUSE",
} as const;

export type Switches = Readonly<Record<keyof typeof switchVariables, boolean>>;

export const allOn: Switches = { inPlaceLowering: true, coalescing: true, reuse: true };
