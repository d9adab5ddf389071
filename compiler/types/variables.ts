/**
 * The names that inference makes, and those that it solves for.
 *
 * Each has the `time` at which it was made. A variable may be solved only in terms of names that are older than
 * itself, which are exactly those in scope where it stands. Solving ages the variables in the solution to match.
 */
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import type { Span } from "../syntax/source.ts";
import type { Lifting, Size, Type, TypeName, Variable } from "./tree.ts";

class Timed {
  readonly name: string;
  readonly span: Span;
  time: number;

  constructor(name: string, span: Span, time: number) {
    this.name = name;
    this.span = span;
    this.time = time;
  }
}

/** A parameter, a size parameter or a name bound in an expression. */
export class Local extends Timed implements Variable {
  isUsed = false;
}

/** Stands for any argument, or any hidden size, while two function types are compared. */
export class Arbitrary extends Timed implements Variable {}

/** A size that is known only once an expression has run. Scope does not apply: causality.ts checks its uses instead. */
export class UnknownSize extends Timed implements Variable {
  /** Completes "k is ...". */
  origin = "";
}

export interface Site {
  readonly span: Span;
  readonly type: Type;
}

export class SizeVariable extends Timed implements Variable {
  /** Completes "cannot tell ...". */
  origin = "";
  solution: Size | undefined;
  /** The expression whose type solved it. */
  solvedBy: Site | undefined;
}

/** A type parameter, inside its definition. */
export class LocalType extends Timed implements TypeName {
  lifting: Lifting = "plain";
}

export interface Overloading {
  readonly types: readonly PrimitiveType[];
  /** As in "a number". */
  readonly description: string;
}

export class TypeVariable extends Timed implements TypeName {
  solution: Type | undefined;
  lifting: Lifting = "full";
  /** What asks for that lifting, as in "an array element". */
  liftingReason = "";
  overloading: Overloading | undefined;
  needsEquality = false;
  /** Whether it stands for the rest of a record or sum type. */
  isRest = false;
  /** Whether it may be solved by an `exists`: it is a lifted type argument, and is not yet the type of a value. */
  mayHideSizes = false;
}
