/** What the program map says a kernel has to do. Plain JSON. */
import type { SourceExpression } from "../program-map.ts";
import type { Formula } from "./formula.ts";

/**
 * How far a count follows from the sizes. An `estimate` lies behind a branch or an address that depends on data, and
 * what is `unknown` lies in a call or in a loop whose length depends on data.
 */
export type Certainty = "exact" | "estimate" | "unknown";

export interface KernelCosts {
  /** The names of the sizes that a traced launch reports, in their order. Empty where the source gives none. */
  readonly sizes: readonly string[];
  /** The lines and expressions that do the work, once for each chain of calls. Each `place` below is a position here. */
  readonly places: readonly SourceExpression[];
  readonly parts: readonly Part[];
  readonly arrays: readonly GlobalArray[];
  readonly accesses: readonly Access[];
  readonly serial: readonly Serial[];
  /** The comparisons with tunable thresholds on the way to this version. */
  readonly thresholds: readonly { readonly name: string; readonly value: Formula; readonly size: Formula }[];
  /** Why the compiler needs the array that the kernel fills, if the source does not ask for it. */
  readonly inserted?: string;
}

export interface Operations {
  /** Floating-point operations, of which a fused multiply-add is two. `f16` counts as `f32`. */
  f32: number;
  f64: number;
  integer: number;
  /** Roughly the instructions that all this takes: those on `f64` values, and the others. */
  wideEffort: number;
  effort: number;
}

/** The operations of one line in one block, and how often that block runs. */
export interface Part extends Readonly<Operations> {
  readonly place: number;
  readonly times: Formula;
  readonly certainty: Certainty;
}

/** An array that outlives the kernel. */
export interface GlobalArray {
  readonly name: string;
  readonly elementBytes: number;
  readonly length: Formula;
}

/** Reads or writes of one array that are alike. */
export interface Access {
  readonly place: number;
  readonly array: number;
  /** `combine` applies an operator to an element that other threads may be combining into. */
  readonly kind: "read" | "write" | "combine";
  readonly times: Formula;
  /** How many different elements it touches, at most. */
  readonly distinct: Formula;
  readonly isExact: boolean;
  /** The element's position, in terms of the loops' indices. Absent if it depends on data. */
  readonly position?: Formula;
  /** The loops that a GPU spreads over neighbouring threads, outermost first. None if it tiles the accesses. */
  readonly lanes: readonly Lane[];
  /** The innermost loop, along which a processor goes. */
  readonly innermost?: Lane;
}

export interface Lane {
  readonly depth: number;
  readonly width: Formula;
  /** Whether the position may change along it. */
  readonly moves: boolean;
}

/** A parallel operation that must run as a loop. */
export interface Serial {
  readonly place: number;
  /** In all, and how often the loop starts. */
  readonly iterations: Formula;
  readonly starts: Formula;
  readonly holdsParallelism: boolean;
}
