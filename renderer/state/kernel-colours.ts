/** One colour for each kernel, in every view and from run to run. */
import type { KernelStatistics } from "../../profiles/run.ts";

const slots = Array.from({ length: 10 }, (_, slot) => slot);

export type Colouring = (kernel: KernelStatistics) => string;

export class KernelColours {
  readonly #slotByIdentity = new Map<string, number>();

  /** A kernel keeps the colour it had, unless a costlier one has it while another is free. */
  assign(costliestFirst: readonly KernelStatistics[]): Colouring {
    const uses = slots.map(() => 0);
    const chosen = new Map<string, number>();
    const choose = (identity: string, slot: number) => {
      chosen.set(identity, slot);
      this.#slotByIdentity.set(identity, slot);
      uses[slot]++;
    };
    for (const [rank, { identity }] of costliestFirst.entries()) {
      const known = this.#slotByIdentity.get(identity);
      if (known !== undefined && (uses[known] === 0 || rank >= slots.length)) choose(identity, known);
    }
    for (const { identity } of costliestFirst) {
      if (!chosen.has(identity)) choose(identity, uses.indexOf(Math.min(...uses)));
    }
    return ({ identity }) => `var(--kernel-${chosen.get(identity) ?? "none"})`;
  }
}
