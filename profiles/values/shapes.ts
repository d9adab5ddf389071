/** What the viewer of values asks and is told. */
import type { PrimitiveType } from "../../compiler/syntax/primitive-types.ts";
import type { Failure } from "../run.ts";

export interface StoredArray {
  readonly name: string;
  readonly path: string;
  readonly element: PrimitiveType;
  readonly shape: readonly number[];
}

/** The arguments, captures and results of one execution, or a file that the user opened. */
export interface ValueSet {
  readonly label: string;
  readonly arrays: readonly StoredArray[];
  /** What could not be captured or fused, and why. */
  readonly notes: readonly string[];
  /** What was captured before a failure is kept. */
  readonly failure?: Failure;
}

/** An array, or its difference from another of the same shape. */
export interface Viewed {
  readonly path: string;
  readonly minus?: string;
}

export interface Sampling {
  /** The dimension that it goes along. Without one there is a single sample. */
  readonly axis?: number;
  readonly step: number;
  readonly count: number;
}

/** A grid of elements, starting at an index. */
export interface Window {
  readonly corner: readonly number[];
  readonly rows: Sampling;
  readonly columns: Sampling;
}

export interface ArrayStatistics {
  /** These four are of the finite elements. */
  readonly least: number;
  readonly greatest: number;
  readonly mean: number;
  readonly deviation: number;
  readonly nans: number;
  readonly infinities: number;
  readonly nonzero: number;
  /** Equal parts of the range from `least` to `greatest`. */
  readonly bins: readonly number[];
}
