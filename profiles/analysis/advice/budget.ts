/** Reconciles the traced times of operations with the untraced time of the run, which savings are measured against. */
import type { Run } from "../../run.ts";
import type { Advice } from "../shapes.ts";
import { total } from "../sums.ts";

/** What a rule gives, before it is ranked. */
export type Finding = Omit<Advice, "share">;

export class Budget {
  readonly wholeUs: number;
  /** Timing each operation by itself makes short ones look longer. This takes them back to the whole. */
  readonly scale: number;
  /** The time in which the device did nothing. */
  readonly idleUs: number;

  constructor({ kernels, copies, medianUs, origin }: Run) {
    const busyUs = total([...kernels, ...copies], ({ totalUs }) => totalUs);
    // A traced process also starts up and does its own work, so only its device's time is a fair whole.
    this.wholeUs = (origin !== "traced" && medianUs) || busyUs;
    this.scale = Math.min(1, this.wholeUs / busyUs || 1);
    this.idleUs = Math.max(0, this.wholeUs - busyUs);
  }
}
