/** Programs as they were written: names are not resolved, and nothing is desugared but curried module parameters. */
import type { PrimitiveType } from "./primitive-types.ts";
import type { Span } from "./source.ts";

interface Node {
  readonly span: Span;
}

export interface Identifier extends Node {
  readonly name: string;
}

/** `a.b.c`. In an expression, its tail may turn out to be record fields. */
export type Path = readonly Identifier[];

/** `#[unroll]`, `#[trace(tag)]`. A number is a name made of digits. */
export interface Attribute {
  readonly name: string;
  readonly arguments: readonly Attribute[];
}

export type Lifting = "plain" | "size" | "full";

export type TypeParameter = Identifier &
  ({ readonly kind: "size" } | { readonly kind: "type"; readonly lifting: Lifting });

/** `[n]`, or `[]` without an expression. */
export interface Dimension extends Node {
  readonly kind: "dimension";
  readonly size: Expression | undefined;
}

export interface Field<T> {
  readonly field: Identifier;
  readonly value: T;
}

export type Type = Node &
  (
    | { readonly kind: "named"; readonly path: Path; readonly arguments: readonly (Type | Dimension)[] }
    | { readonly kind: "array"; readonly dimension: Dimension; readonly element: Type }
    | { readonly kind: "tuple"; readonly elements: readonly Type[] }
    | { readonly kind: "record"; readonly fields: readonly Field<Type>[] }
    | { readonly kind: "sum"; readonly constructors: readonly Field<readonly Type[]>[] }
    | {
        readonly kind: "function";
        readonly name: Identifier | undefined;
        readonly parameter: Type;
        readonly result: Type;
      }
    | { readonly kind: "unique"; readonly type: Type }
    | { readonly kind: "exists"; readonly sizes: readonly Identifier[]; readonly type: Type }
  );

/** Integers and characters are `bigint`, and floats `number`. `type` is the suffix. */
export interface Literal extends Node {
  readonly kind: "literal";
  readonly value: bigint | number | boolean;
  readonly type: PrimitiveType | undefined;
}

export type Pattern = Node &
  (
    | Literal
    | { readonly kind: "name"; readonly name: string }
    | { readonly kind: "wildcard" }
    | { readonly kind: "tuple"; readonly elements: readonly Pattern[] }
    | { readonly kind: "record"; readonly fields: readonly Field<Pattern>[] }
    | { readonly kind: "constructor"; readonly name: string; readonly payload: readonly Pattern[] }
    | { readonly kind: "ascription"; readonly pattern: Pattern; readonly type: Type }
    | { readonly kind: "attribute"; readonly attribute: Attribute; readonly pattern: Pattern }
  );

export type Index =
  | { readonly kind: "position"; readonly position: Expression }
  | {
      readonly kind: "slice";
      readonly start: Expression | undefined;
      readonly end: Expression | undefined;
      readonly stride: Expression | undefined;
    };

export type Step = Node &
  (
    | { readonly kind: "field"; readonly field: string }
    | { readonly kind: "indices"; readonly indices: readonly Index[] }
  );

export interface Name extends Node {
  readonly kind: "name";
  readonly path: Path;
}

export interface Case {
  readonly pattern: Pattern;
  readonly body: Expression;
}

export type Expression = Node &
  (
    | Literal
    | Name
    | { readonly kind: "string"; readonly text: string }
    | { readonly kind: "hole" }
    | { readonly kind: "tuple"; readonly elements: readonly Expression[] }
    | { readonly kind: "record"; readonly fields: readonly Field<Expression>[] }
    | { readonly kind: "array"; readonly elements: readonly Expression[] }
    | { readonly kind: "constructor"; readonly name: string; readonly payload: readonly Expression[] }
    | { readonly kind: "select"; readonly value: Expression; readonly step: Step }
    | { readonly kind: "open"; readonly path: Path; readonly body: Expression }
    | { readonly kind: "apply"; readonly function: Expression; readonly arguments: readonly Expression[] }
    | { readonly kind: "infix"; readonly operator: Name; readonly left: Expression; readonly right: Expression }
    | { readonly kind: "unary"; readonly operator: "-" | "!"; readonly operand: Expression }
    | { readonly kind: "leftSection"; readonly operator: Name; readonly left: Expression }
    | { readonly kind: "rightSection"; readonly operator: Name; readonly right: Expression }
    | { readonly kind: "selector"; readonly path: readonly Step[] }
    | { readonly kind: "ascription" | "coerce"; readonly value: Expression; readonly type: Type }
    | {
        readonly kind: "range";
        readonly start: Expression;
        readonly second: Expression | undefined;
        readonly operator: "..." | "..<" | "..>";
        readonly end: Expression;
      }
    | {
        readonly kind: "update";
        readonly target: Expression;
        readonly path: readonly Step[];
        readonly value: Expression;
      }
    | { readonly kind: "if"; readonly condition: Expression; readonly then: Expression; readonly else: Expression }
    | { readonly kind: "match"; readonly value: Expression; readonly cases: readonly Case[] }
    | { readonly kind: "block"; readonly bindings: readonly Binding[]; readonly result: Expression }
    | {
        readonly kind: "loop";
        readonly pattern: Pattern;
        readonly initial: Expression | undefined;
        readonly form: LoopForm;
        readonly body: Expression;
      }
    | {
        readonly kind: "lambda";
        readonly parameters: readonly Pattern[];
        readonly result: Type | undefined;
        readonly body: Expression;
      }
    | { readonly kind: "assert"; readonly condition: Expression; readonly body: Expression }
    | { readonly kind: "attribute"; readonly attribute: Attribute; readonly body: Expression }
  );

export type LoopForm =
  | { readonly kind: "for"; readonly index: Identifier; readonly bound: Expression }
  | { readonly kind: "forIn"; readonly pattern: Pattern; readonly array: Expression }
  | { readonly kind: "while"; readonly condition: Expression };

export type Binding = Node &
  (
    | Definition
    | {
        readonly kind: "value";
        readonly sizes: readonly Identifier[];
        readonly pattern: Pattern;
        readonly value: Expression;
      }
    | { readonly kind: "update"; readonly name: Identifier; readonly path: readonly Step[]; readonly value: Expression }
  );

export interface Definition extends Node {
  readonly kind: "definition";
  readonly keyword: "def" | "entry" | "let";
  readonly name: Identifier;
  readonly typeParameters: readonly TypeParameter[];
  readonly parameters: readonly Pattern[];
  readonly result: Type | undefined;
  readonly body: Expression;
}

/** Without `type`, it specifies an abstract type. */
export interface TypeBinding extends Node {
  readonly kind: "type";
  readonly name: Identifier;
  readonly lifting: Lifting;
  readonly parameters: readonly TypeParameter[];
  readonly type: Type | undefined;
}

export type Declaration = Node &
  (
    | Definition
    | TypeBinding
    | { readonly kind: "module"; readonly name: Identifier; readonly module: Module }
    | { readonly kind: "moduleType"; readonly name: Identifier; readonly signature: Signature }
    | { readonly kind: "open"; readonly module: Module }
    | { readonly kind: "import"; readonly module: Import }
    | { readonly kind: "local"; readonly declaration: Declaration }
    | { readonly kind: "attribute"; readonly attribute: Attribute; readonly declaration: Declaration }
    /** What had a syntax error. Its name is kept, so that uses of it are not reported as well. */
    | {
        readonly kind: "invalid";
        readonly name: Identifier | undefined;
        /** What it may be on its way to becoming, with holes for what is missing. */
        readonly repaired: Declaration | undefined;
      }
  );

export interface Import extends Node {
  readonly kind: "import";
  readonly path: string;
}

export type Module = Node &
  (
    | Name
    | Import
    | { readonly kind: "structure"; readonly declarations: readonly Declaration[] }
    | { readonly kind: "ascription"; readonly module: Module; readonly signature: Signature }
    | { readonly kind: "functor"; readonly name: Identifier; readonly parameter: Signature; readonly body: Module }
    | { readonly kind: "apply"; readonly functor: Module; readonly argument: Module }
  );

export type Signature = Node &
  (
    | Name
    | { readonly kind: "specifications"; readonly specifications: readonly Specification[] }
    | {
        readonly kind: "with";
        readonly signature: Signature;
        readonly path: Path;
        readonly parameters: readonly TypeParameter[];
        readonly type: Type;
      }
    | {
        readonly kind: "functor";
        readonly name: Identifier | undefined;
        readonly parameter: Signature;
        readonly result: Signature;
      }
  );

export type Specification = Node &
  (
    | TypeBinding
    | {
        readonly kind: "value";
        readonly name: Identifier;
        readonly parameters: readonly TypeParameter[];
        readonly type: Type;
      }
    | { readonly kind: "module"; readonly name: Identifier; readonly signature: Signature }
    | { readonly kind: "include"; readonly signature: Signature }
  );
