/** ImpCode: the imperative program that the printer turns into C, OpenCL C and CUDA. */
import type { Origin } from "../core/ir.ts";
import type { PrimitiveName } from "../core/primitives.ts";
import type { PrimitiveType, PrimitiveValue } from "../syntax/primitive-types.ts";

/** Names are unique within a function and its kernels, so a kernel uses the host's names for its parameters. */
export interface Scalar {
  readonly kind: "scalar";
  readonly name: string;
  readonly type: PrimitiveType;
  /** It seldom changes, even in a loop that assigns it or what it comes from. */
  readonly isSteady?: boolean;
}

/** `global` memory is a counted buffer of the runtime. `private` memory is an array in a thread's own frame. */
export interface Memory {
  readonly kind: "memory";
  readonly name: string;
  readonly element: PrimitiveType;
  readonly space: "global" | "shared" | "private";
}

export interface Element {
  readonly memory: Memory;
  readonly index: Expression;
}

export type Infix = "+" | "-" | "*" | "/" | "%" | "&" | "|" | ">>" | "<<" | "<" | "<=" | "==" | "!=" | "&&" | "||";

export type Expression =
  | Scalar
  | { readonly kind: "constant"; readonly type: PrimitiveType; readonly value: PrimitiveValue }
  /** With the meaning that it has in the core IR. */
  | {
      readonly kind: "primitive";
      readonly type: PrimitiveType;
      readonly name: PrimitiveName;
      readonly args: readonly Expression[];
    }
  /** With the meaning that it has in C, for arithmetic that cannot overflow. */
  | {
      readonly kind: "infix";
      readonly type: PrimitiveType;
      readonly operator: Infix;
      readonly args: readonly [Expression, Expression];
    }
  | ({ readonly kind: "load"; readonly type: PrimitiveType; readonly isVolatile: boolean } & Element)
  /** A function or macro of the runtime, or a function of the program. */
  | { readonly kind: "call"; readonly type: PrimitiveType; readonly name: string; readonly args: readonly Argument[] };

export type Argument =
  | Expression
  /** A pointer to an element, or with `as`, a volatile pointer to the same bits as another type. */
  | ({ readonly kind: "address"; readonly as?: PrimitiveType } & Element)
  /** The runtime's buffer for global memory. */
  | Memory
  /** A pointer to the variable that holds a scalar or a buffer. */
  | { readonly kind: "reference"; readonly to: Scalar | Memory }
  /** A name that the runtime's headers or the printer define. */
  | { readonly kind: "word"; readonly text: string };

/** An array that a function takes or gives: dense, from `offset` on. */
export interface Passed<Value> {
  readonly memory: Memory;
  readonly offset: Value;
}

export type Command =
  | {
      readonly kind: "declare";
      readonly scalar: Scalar;
      readonly value: Expression | undefined;
      readonly isMutable: boolean;
    }
  | { readonly kind: "assign"; readonly scalar: Scalar; readonly value: Expression }
  | ({ readonly kind: "store"; readonly value: Expression; readonly isVolatile: boolean } & Element)
  | {
      readonly kind: "private";
      readonly memory: Memory;
      readonly length: number;
      readonly contents?: readonly Expression[];
      readonly isConstant?: boolean;
    }
  /** Lays an array in the block's shared memory, so many bytes in. */
  | { readonly kind: "shared"; readonly memory: Memory; readonly offset: Expression }
  /** Follows any change to the buffer of global memory, so that C code can reach its elements. */
  | { readonly kind: "open"; readonly memory: Memory }
  | { readonly kind: "if"; readonly condition: Expression; readonly whenTrue: Code; readonly whenFalse: Code }
  | {
      readonly kind: "for";
      readonly index: Scalar;
      readonly start: Expression;
      readonly end: Expression;
      readonly next: Expression;
      readonly hint: LoopHint | undefined;
      readonly body: Code;
    }
  | { readonly kind: "while"; readonly condition: Expression; readonly body: Code }
  /** `leave` skips the rest of the region with that label. */
  | { readonly kind: "region"; readonly label: string; readonly body: Code }
  | { readonly kind: "leave"; readonly label: string }
  | { readonly kind: "return" }
  | { readonly kind: "do"; readonly name: string; readonly args: readonly Argument[] }
  /** Hands over the function's results. */
  | { readonly kind: "yield"; readonly values: readonly (Expression | Passed<Expression>)[] }
  /** On the host: a position in the table of failures, and the numbers in its message. */
  | { readonly kind: "fail"; readonly failure: number; readonly args: readonly Expression[] }
  | {
      readonly kind: "launch";
      readonly kernel: number;
      readonly code: KernelCode;
      readonly blocks: Expression;
      readonly threads: Expression;
      readonly sharedBytes: Expression;
    }
  /** On the multicore back end: cuts `width` iterations into `count` chunks, and runs the first `wanted` of them. */
  | {
      readonly kind: "chunks";
      readonly task: TaskCode;
      readonly width: Expression;
      readonly count: Expression;
      readonly wanted: Expression;
    }
  /** On the host. */
  | {
      readonly kind: "trace";
      readonly toFile?: boolean;
      readonly label: string;
      readonly value: Expression | Passed<Expression>;
      readonly shape: readonly Expression[];
    }
  /** The commands that follow come from here. */
  | { readonly kind: "origin"; readonly origin: Origin };

export type Code = readonly Command[];

/**
 * `independent`: no iteration reads what another writes. `batched`: a few iterations should read at once.
 * `lanes`: independent, and to be made into vectors before it is unrolled.
 */
export type LoopHint = "unroll" | "rolled" | "independent" | "batched" | "lanes";

export interface FunctionCode {
  readonly name: string;
  readonly parameters: readonly (Scalar | Passed<Scalar>)[];
  readonly results: readonly { readonly element: PrimitiveType; readonly isArray: boolean }[];
  /** The buffers that it holds references to at some time. */
  readonly buffers: readonly Memory[];
  readonly body: Code;
}

/** Runs one chunk of a sweep, on any thread. */
export interface TaskCode {
  readonly name: string;
  /** The chunk's number, its first iteration and the one after its last. */
  readonly parameters: readonly Scalar[];
  /** What it uses of the code around it, under the same names. */
  readonly captured: readonly (Scalar | Memory)[];
  readonly buffers: readonly Memory[];
  readonly body: Code;
}

export type Safety = "ignores_failure" | "stops_after_failure" | "can_fail";

export interface KernelCode {
  readonly name: string;
  readonly safety: Safety;
  readonly parameters: readonly (Scalar | Memory)[];
  /** The parameters that are likely to be the same at every launch. `specialise.ts` fills this in. */
  readonly stable: Scalar[];
  readonly written: ReadonlySet<Memory>;
  /** Of those, the ones in which no thread sees what another writes. */
  readonly unshared: ReadonlySet<Memory>;
  readonly usesShared: boolean;
  /** Whether no block can run much longer than another. */
  readonly isEven: boolean;
  readonly body: Code;
}
