/** What a matrix is. Everything here is plain data that survives JSON and structured cloning. */
import type { Backend } from "../../compiler/program-map.ts";
import type { Judgement } from "../compare/shapes.ts";
import type { Settings } from "../languages/shapes.ts";
import type { Input, RunSummary } from "../run.ts";

export interface MatrixRequest {
  readonly programs: readonly {
    readonly path: string;
    readonly entry?: string;
    /** "tests" takes all of its test blocks' that are worth timing. By default the first that is offered. */
    readonly inputs?: readonly Input[] | "tests";
  }[];
  readonly unsaved?: Readonly<Record<string, string>>;
  /** Each input is run at each of these, such as `1000..1e6`. */
  readonly sizes?: string;
  /** Each program is run with each combination of these settings of its form, such as `block=32..256 TILE=8,16`. */
  readonly sweep?: string;
  /** Those that stay the same. */
  readonly settings?: Settings;
  /** By default this Kenaz. */
  readonly toolchains?: readonly string[];
  /** By default the best device. */
  readonly devices?: readonly { readonly backend?: Backend; readonly device?: string }[];
  /** They share the rows. By default this machine. */
  readonly targets?: readonly string[];
  /** How many allocations each Slurm target is asked for. */
  readonly jobs?: number;
  readonly repetitions?: number;
}

export interface MatrixRow {
  readonly path: string;
  readonly entry: string;
  /** Absent if it is what the program's form says. */
  readonly input?: Input;
  readonly label: string;
  /** Those that were swept. */
  readonly settings?: Settings;
  /** The rows of one sweep have the same shapes. */
  readonly sweep?: { readonly shapes: string; readonly size: number };
}

export interface MatrixColumn {
  readonly label: string;
  readonly toolchain: string;
  readonly backend: Backend;
  readonly selector: string;
}

export interface MatrixPlan {
  readonly rows: readonly MatrixRow[];
  readonly columns: readonly MatrixColumn[];
  /** A name for each connection. */
  readonly targets?: readonly string[];
  /** The programs' files by path, so that a matrix that is resumed after an edit still measures one program. */
  readonly texts: Readonly<Record<string, string>>;
  readonly settings?: Settings;
  readonly repetitions?: number;
}

/** Empty until it has been measured. */
export interface MatrixCell {
  readonly run?: RunSummary;
  readonly failure?: string;
  /** Against the first cell of its row that has a run. In other languages, that one against the first of the same input. */
  readonly change?: Judgement & { readonly baseline: number; readonly cautions: readonly string[] };
}

export interface MatrixSummary {
  readonly id: number;
  readonly startedAt: string;
  readonly title: string;
  /** Counted in cells. */
  readonly measured: number;
  readonly total: number;
}

export interface Matrix extends MatrixSummary, Pick<MatrixPlan, "rows" | "columns"> {
  /** For each row, the remote target and the host that measured it, or nothing. */
  readonly places: readonly string[];
  /** By row, and then by column. */
  readonly cells: readonly (readonly MatrixCell[])[];
}

/** One program's times over the sizes of a sweep, in one column. */
export interface Scaling {
  readonly title: string;
  readonly column: number;
  /** Positions in the matrix, smallest size first. */
  readonly rows: readonly number[];
  readonly sizes: readonly number[];
  /** The total time, and then each kernel, costliest first. */
  readonly series: readonly {
    readonly name: string;
    /** Null where it did not run. */
    readonly timesUs: readonly (number | null)[];
    /** The power of the size that its time grew with between its last two sizes. */
    readonly exponent: number | null;
  }[];
}

/** Times over the values of one setting. */
export interface SettingSweep {
  readonly axis: string;
  readonly values: readonly string[];
  /** Each has a row of the matrix for each value. */
  readonly lines: readonly { readonly name: string; readonly column: number; readonly rows: readonly number[] }[];
  /** Absent unless all had the same input. */
  readonly fastest?: { readonly row: number; readonly column: number };
}
