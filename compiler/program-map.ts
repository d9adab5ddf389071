/** The compiler's second output: what each kernel and allocation of an executable means in the source. Plain JSON. */
import type { KernelCosts } from "./costs/model.ts";
import type { PrimitiveType } from "./syntax/primitive-types.ts";
import type { SourceRange } from "./syntax/source.ts";

export const backends = ["c", "multicore", "opencl", "cuda"] as const;
export type Backend = (typeof backends)[number];

/** What a program is built as. */
export type Product = "executable" | "server" | "library";

/** On these back ends arrays are in the host's memory, and kernels are part of the host's code. */
export const isCpu = (backend: Backend): backend is "c" | "multicore" => backend === "c" || backend === "multicore";

export interface ProgramMap {
  readonly entryPoints: readonly EntryPoint[];
  /** Launch events refer to these by position. */
  readonly kernels: readonly KernelDescription[];
  /** Allocation, copy and wait events refer to these by position. */
  readonly sites: readonly Site[];
  /** The names of the values that it can write to files. They hinder optimisation, and so make it unfit for timing. */
  readonly captures?: readonly string[];
  readonly remarks: readonly Remark[];
  /** Absent from a map that was made of another tool's events. */
  readonly tunables?: readonly Tunable[];
}

export interface Tunable {
  readonly name: string;
  readonly initial: number;
  /** The values that a size can take, rising. Otherwise the tuner tries powers of two around `initial`. */
  readonly candidates?: readonly number[];
}

export interface EntryPoint {
  readonly name: string;
  readonly source: SourceRange;
  readonly parameters: readonly EntryValue[];
  readonly results: readonly EntryValue[];
}

export interface EntryValue {
  /** The parameter's name; empty for results and for patterns that have none. */
  readonly name: string;
  /** The type in Futhark's notation. */
  readonly type: string;
  /** Absent for an opaque type, which has no form in Futhark's data format. */
  readonly element?: PrimitiveType;
  /** Each dimension is a constant, the name of a size (equal names are equal sizes), or null for any other. */
  readonly shape: readonly (number | string | null)[];
  readonly consumed: boolean;
}

/** An expression of the user's program. What the prelude does is charged to the expression that called it. */
export interface SourceExpression extends SourceRange {
  /** The function that holds the expression. */
  readonly definition: string;
  /** The calls that led here, innermost first. */
  readonly callers: readonly (SourceRange & { readonly definition: string })[];
}

export type KernelKind = "map" | "reduce" | "scan" | "scatter" | "histogram" | "copy" | "sequential" | "other";

export interface KernelDescription {
  /** The function's name in the generated code, unique in the program. */
  readonly name: string;
  /** Stays the same when lines move or variables are renamed. Unique in the program. */
  readonly identity: string;
  readonly kind: KernelKind;
  /** How the work is spread over the device, such as "one block per row". */
  readonly strategy: string;
  /** The parallel expressions fused into the kernel, the main one first. */
  readonly sources: readonly SourceExpression[];
  /** The run-time settings that decide whether this kernel is the version that runs. */
  readonly tunables: readonly string[];
  /** Present if the program was compiled to be profiled. */
  readonly costs?: KernelCosts;
}

export interface Site {
  /** The source array that is allocated, copied or read; empty if it has no name. */
  readonly name: string;
  /** Why the compiler needs it, if the source does not ask for it: "partial results", for example. */
  readonly reason?: string;
  readonly source?: SourceExpression;
}

/** What a pass did or declined to do, and why. */
export interface Remark {
  readonly pass: string;
  readonly applied: boolean;
  readonly message: string;
  readonly source: SourceExpression;
}
