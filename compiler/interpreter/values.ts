/** What the interpreter computes with. Values carry their sizes, but not their types. */

/** An integer is a `number` if that is exact, and otherwise a `bigint`, so equal integers are identical. */
export type Plain = number | bigint | boolean;

export type Scalar = Plain | Tracked;

/** A record's fields are in the order of its type. */
export type Value = Scalar | readonly Value[] | ArrayValue | Sum | Callable | Accumulator;

/** One use of `jvp` or `vjp`. One that begins inside another has a higher level. */
export interface Differentiation {
  readonly level: number;
  /** In reverse mode, the steps that pass adjoints from results to arguments. */
  readonly tape: (() => void)[] | undefined;
}

/** A scalar that depends on the input of a differentiation. Its parts may be tracked at lower levels. */
export class Tracked {
  readonly by: Differentiation;
  readonly primal: Scalar;
  /** The tangent, or the adjoint so far. Nothing stands for zero. */
  derivative: Scalar | undefined;

  constructor(by: Differentiation, primal: Scalar, derivative?: Scalar) {
    this.by = by;
    this.primal = primal;
    this.derivative = derivative;
  }
}

export interface Axis {
  readonly size: number;
  readonly stride: number;
  readonly inner: Axis | undefined;
}

/**
 * A strided view of leaves, which are never arrays themselves but may hold some. Updates write to `leaves`, so what
 * is put in an array is copied first.
 */
export class ArrayValue {
  readonly leaves: Value[];
  readonly offset: number;
  readonly axis: Axis;
  /** Has the sizes that every leaf has, even if there are no leaves. */
  readonly sample: Value;

  constructor(leaves: Value[], offset: number, axis: Axis, sample: Value) {
    this.leaves = leaves;
    this.offset = offset;
    this.axis = axis;
    this.sample = sample;
  }

  get length(): number {
    return this.axis.size;
  }

  /** Has the sizes of a row. Its contents must not be read. */
  get rowSample(): Value {
    return this.axis.inner ? this.at(0) : this.sample;
  }

  at(index: number): Value {
    return this.part(this.offset + index * this.axis.stride, this.axis.inner);
  }

  /** Another view of the same leaves, or without an axis one of them. */
  part(offset: number, axis: Axis | undefined): Value {
    return axis ? new ArrayValue(this.leaves, offset, axis, this.sample) : this.leaves[offset];
  }
}

export class Sum {
  /** The constructor's position in the type. */
  readonly tag: number;
  readonly payload: readonly Value[];
  /** For each of the other constructors, a payload with the right sizes. */
  readonly samples: readonly (readonly Value[])[];

  constructor(tag: number, payload: readonly Value[], samples: readonly (readonly Value[])[]) {
    this.tag = tag;
    this.payload = payload;
    this.samples = samples;
  }
}

/** Values that a function keeps alive. */
export interface Captured {
  readonly slots: readonly Value[];
  readonly parent?: Captured | undefined;
}

export class Callable {
  readonly arity: number;
  readonly run: (args: readonly Value[]) => Value;
  readonly captured: Captured | undefined;

  constructor(arity: number, run: (args: readonly Value[]) => Value, captured?: Captured) {
    this.arity = arity;
    this.run = run;
    this.captured = captured;
  }
}

export interface Accumulator {
  readonly write: (index: Value, value: Value) => void;
}

/** An error in the running program. It happened where the machine's stack is when this is thrown. */
export class Failure extends Error {}

export function fail(message: string): never {
  throw new Failure(message);
}

export function apply(callee: Value, args: readonly Value[]): Value {
  const { arity, run, captured } = callee as Callable;
  if (args.length === arity) return run(args);
  if (args.length > arity) return apply(run(args.slice(0, arity)), args.slice(arity));
  return new Callable(arity - args.length, (rest) => run([...args, ...rest]), { slots: args, parent: captured });
}

export const isRecord = (value: Value): value is readonly Value[] => Array.isArray(value);

export const plain = (scalar: Value): Plain => (scalar instanceof Tracked ? plain(scalar.primal) : (scalar as Plain));

export const isTrue = (value: Value): boolean => value === true || (value !== false && plain(value) === true);

/** An integer as a size or an index. One that is not exact is out of every array's bounds. */
export const toNumber = (value: Value): number => (typeof value === "number" ? value : Number(plain(value)));

export function fromBigInt(integer: bigint): number | bigint {
  const number = Number(integer);
  return Number.isSafeInteger(number) ? number : integer;
}
