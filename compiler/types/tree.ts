/**
 * The typed tree: what the checker hands to lowering, the interpreter and the language service.
 *
 * **Names** are `Variable` and `TypeName` objects, compared by identity. Each is bound in one place.
 *
 * **Modules** do not appear. What is left of them is that a module-level name (one with a `meaning`) may stand for a
 * different definition in each application of a parametric module. Code is therefore evaluated within a
 * `ModuleInstance` (instances.ts), which turns such a name into a definition and the instance to evaluate that in.
 *
 * **Sizes** are ordinary `i64` expressions. The variables in a size are bound in one of these ways:
 * - as any other variable, by a pattern or at module level;
 * - as a size parameter of a definition, for which each use gives a `sizeArguments` entry;
 * - by the `sizes` of a `let` or a `loop`, or by an `unpack` or `remember` expression;
 * - within a type, by `exists` or as the `name` of a function's parameter.
 *
 * A size is *read from a value* by walking the value and its type together, through records, sums, arrays and
 * resolved abstract types, to a dimension that is exactly that variable. The checker ensures that there is one for the
 * `sizes` of `let`, `loop`, `unpack` and `exists`. A size parameter may have none (`[n+m]t`, or only a result type).
 * Where it has one, reading is cheaper than evaluating the size argument, which may repeat a computation.
 *
 * What `unpack` and `remember` bind stays bound after the expression, until the enclosing function body, loop body or
 * branch ends. In `length (filter p xs)`, the size argument of `length` is bound by the `unpack` around the argument.
 * So the order of evaluation matters: left to right, except as `Apply` and `update` say. In that order every size
 * argument, and every size in the type of an empty array, constructor or hole, can be evaluated when its expression is reached.
 * Sizes in other types describe values that exist; take those from the values.
 */
import type { PrimitiveType, PrimitiveValue } from "../syntax/primitive-types.ts";
import type { Span } from "../syntax/source.ts";
import type * as ast from "../syntax/ast.ts";
import type { Meaning } from "./instances.ts";
import type { Naming } from "./naming.ts";

export type Attribute = ast.Attribute;

// Names

/** A value, function or size. */
export interface Variable {
  readonly name: string;
  /** Where it is bound. */
  readonly span: Span;
  /** Present exactly on module-level names. Do not look inside: ask `ModuleInstance.value`. */
  readonly meaning?: Meaning<Definition>;
}

/** What a type may stand for: `plain` has no hidden sizes, `size` (`~`) may have, `full` (`^`) may hold functions. */
export type Lifting = ast.Lifting;

/** A type parameter or an abstract type. */
export interface TypeName {
  readonly name: string;
  readonly span: Span;
  readonly lifting: Lifting;
  /** Present exactly on abstract types. Ask `ModuleInstance.type`. */
  readonly meaning?: Meaning<TypeDefinition>;
}

// Types

/** Abbreviations are expanded, and nothing is left to infer. */
export type Type = ScalarType | ArrayType | RecordType | SumType | FunctionType | TypeParameter | AbstractType | Exists;

export type Size = Expression;

export interface ScalarType {
  readonly kind: "primitive";
  readonly name: PrimitiveType;
}

/** One dimension: a matrix is an array of arrays. */
export interface ArrayType {
  readonly kind: "array";
  readonly size: Size;
  readonly element: Type;
}

/** Tuples are records with the fields "0", "1" and so on. Fields are in order: numbers by value, then names. */
export interface RecordType {
  readonly kind: "record";
  readonly fields: ReadonlyMap<string, Type>;
  /** Only during inference: stands for the fields that are not yet known. */
  readonly rest?: TypeParameter;
}

/** Constructors are in order of name, which has no `#`. */
export interface SumType {
  readonly kind: "sum";
  readonly constructors: ReadonlyMap<string, readonly Type[]>;
  /** Only during inference: stands for the constructors that are not yet known. */
  readonly rest?: TypeParameter;
}

/** Which parts of a type are marked `*`: all, none, or some fields of a record. */
export type Uniqueness = boolean | ReadonlyMap<string, Uniqueness>;

export interface FunctionType {
  readonly kind: "function";
  /** Stands for the argument in the sizes of `result`. */
  readonly name: Variable | undefined;
  readonly parameter: Type;
  /** Whether any part of the parameter is marked `*`, which consumes the whole argument. */
  readonly consumes: boolean;
  readonly result: Type;
  /** The parts of the result that alias nothing. */
  readonly fresh: Uniqueness;
}

/** One of the `typeParameters` of an enclosing definition. */
export interface TypeParameter {
  readonly kind: "parameter";
  readonly name: TypeName;
}

/** A type hidden by a module type. `ModuleInstance.type` gives its definition, whose parameters these arguments fill. */
export interface AbstractType {
  readonly kind: "abstract";
  readonly name: TypeName;
  readonly typeArguments: readonly Type[];
  readonly sizeArguments: readonly Size[];
}

/**
 * Sizes that only the value knows. Never the type of an expression or pattern: it occurs within a function type, as
 * the argument for a lifted type parameter, and in the definition of a lifted abstract type.
 */
export interface Exists {
  readonly kind: "exists";
  readonly sizes: readonly Variable[];
  readonly type: Type;
}

export interface TypeDefinition {
  readonly typeParameters: readonly TypeName[];
  readonly sizeParameters: readonly Variable[];
  readonly type: Type;
}

// Definitions

/**
 * A `def`, an `entry` or a local function. Without `parameters` it is a constant, which may still be polymorphic or
 * of function type. A module-level function may call itself through `variable`.
 */
export interface Definition {
  readonly variable: Variable;
  readonly span: Span;
  /** Both lists include the inferred ones. */
  readonly typeParameters: readonly TypeName[];
  readonly sizeParameters: readonly Variable[];
  readonly parameters: readonly Pattern[];
  readonly result: Type;
  /** The `*` marks of the declared result type, if there is one. */
  readonly declared: Uniqueness | undefined;
  /** The whole type, parameters included. */
  readonly type: Type;
  readonly body: Expression;
  readonly attributes: readonly Attribute[];
  readonly isRecursive: boolean;
  /** What its annotations call the parts of `type`. Present at the top of a user's file. */
  naming?: Naming;
}

// Patterns

interface Typed {
  readonly span: Span;
  readonly type: Type;
}

/** Type ascriptions are gone, and what they said is in `type`. Outside `match`, a pattern cannot fail. */
export type Pattern = Typed &
  /** `unique` is whether its annotation has a `*`, if it has an annotation. */
  (
    | { readonly kind: "name"; readonly variable: Variable; readonly unique: boolean | undefined }
    | { readonly kind: "wildcard" }
    | { readonly kind: "record"; readonly fields: ReadonlyMap<string, Pattern> }
    | { readonly kind: "constructor"; readonly name: string; readonly payload: readonly Pattern[] }
    | { readonly kind: "literal"; readonly value: PrimitiveValue }
  );

// Expressions

// prettier-ignore
export const binaryOperators = [
  "+", "-", "*", "/", "%", "**", "//", "%%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=", "&&", "||",
] as const;

/** Both operands have one type: a primitive one, except that `==` and `!=` compare any values without functions. */
export type BinaryOperator = (typeof binaryOperators)[number];

export type Expression = Name | Apply | Block | Loop | Lambda | (Typed & SimpleExpression);

type SimpleExpression =
  /** In range for its type, or rounded to it. */
  | { readonly kind: "literal"; readonly value: PrimitiveValue }
  /** An array of `u8`. */
  | { readonly kind: "string"; readonly bytes: Uint8Array }
  /** `???`, which fails when evaluated. */
  | { readonly kind: "hole" }
  /** A built-in operator as a function of two arguments. */
  | { readonly kind: "operator"; readonly operator: BinaryOperator }
  /** `&&` and `||` evaluate `right` only if they need it. */
  | {
      readonly kind: "binary";
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly kind: "unary"; readonly operator: "-" | "!"; readonly operand: Expression }
  /** `(op y)`: evaluates `right`, then `function`, and is `\x -> function x right`. Other sections are desugared. */
  | { readonly kind: "section"; readonly function: Expression; readonly right: Expression }
  /** Fields are in source order, which need not be their type's. */
  | { readonly kind: "record"; readonly fields: ReadonlyMap<string, Expression> }
  | { readonly kind: "project"; readonly record: Expression; readonly field: string }
  | { readonly kind: "array"; readonly elements: readonly Expression[] }
  | { readonly kind: "constructor"; readonly name: string; readonly payload: readonly Expression[] }
  | {
      readonly kind: "range";
      readonly start: Expression;
      readonly second: Expression | undefined;
      readonly operator: "..." | "..<" | "..>";
      readonly end: Expression;
    }
  | { readonly kind: "index"; readonly array: Expression; readonly indices: readonly Index[] }
  /** `target with path = value`, and its `let` forms. `target` is evaluated last. In place if the path has indices. */
  | { readonly kind: "update"; readonly target: Expression; readonly path: readonly Step[]; readonly value: Expression }
  /** `value :> type`: fails at run time unless the value's dimensions equal the sizes in `type`. */
  | { readonly kind: "coerce"; readonly value: Expression }
  | { readonly kind: "if"; readonly condition: Expression; readonly then: Expression; readonly else: Expression }
  /** The cases are exhaustive. */
  | { readonly kind: "match"; readonly value: Expression; readonly cases: readonly Case[] }
  | { readonly kind: "assert"; readonly condition: Expression; readonly body: Expression }
  | { readonly kind: "attribute"; readonly attribute: Attribute; readonly body: Expression }
  /** Evaluates `body`, then reads `sizes` from its value by `type`. It surrounds whatever makes an unknown size. */
  | { readonly kind: "unpack"; readonly sizes: readonly Variable[]; readonly body: Expression }
  /** Evaluates `body`, an `i64` that cannot itself be a size, and binds `size` to its value. */
  | { readonly kind: "remember"; readonly size: Variable; readonly body: Expression };

/** The arguments fill the `typeParameters` and `sizeParameters` of the variable's definition, by position. */
export interface Name extends Typed {
  readonly kind: "name";
  readonly variable: Variable;
  readonly typeArguments: readonly Type[];
  readonly sizeArguments: readonly Size[];
}

/** Evaluates the arguments, last to first (first to last if `isInfix`), then the function, then applies it. */
export interface Apply extends Typed {
  readonly kind: "apply";
  readonly function: Expression;
  readonly arguments: readonly Expression[];
  readonly isInfix: boolean;
}

export interface Lambda extends Typed {
  readonly kind: "lambda";
  readonly parameters: readonly Pattern[];
  /** The `*` marks of the declared result type, if there is one. */
  readonly declared: Uniqueness | undefined;
  readonly body: Expression;
}

/** A chain of `let`s, as a list because it may be thousands long. */
export interface Block extends Typed {
  readonly kind: "block";
  readonly bindings: readonly Binding[];
  readonly result: Expression;
}

export type Binding =
  /** `sizes` are read from the value by the pattern's type. */
  | {
      readonly kind: "value";
      readonly sizes: readonly Variable[];
      readonly pattern: Pattern;
      readonly value: Expression;
    }
  | { readonly kind: "function"; readonly definition: Definition };

export interface Loop extends Typed {
  readonly kind: "loop";
  /** The sizes in the pattern's type that may change; read them from the parameter in each iteration. */
  readonly sizes: readonly Variable[];
  readonly pattern: Pattern;
  readonly initial: Expression;
  readonly form: LoopForm;
  readonly body: Expression;
}

export type LoopForm =
  /** The index has the bound's type, which is any signed integer type. */
  | { readonly kind: "for"; readonly index: Variable; readonly bound: Expression }
  | { readonly kind: "forIn"; readonly pattern: Pattern; readonly array: Expression }
  | { readonly kind: "while"; readonly condition: Expression };

export interface Case {
  readonly pattern: Pattern;
  readonly body: Expression;
}

/** A position has any signed integer type; the parts of a slice are `i64`. */
export type Index =
  | { readonly kind: "position"; readonly position: Expression }
  | {
      readonly kind: "slice";
      readonly start: Expression | undefined;
      readonly end: Expression | undefined;
      readonly stride: Expression | undefined;
    };

export type Step =
  { readonly kind: "field"; readonly field: string } | { readonly kind: "indices"; readonly indices: readonly Index[] };
