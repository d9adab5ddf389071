/** What names mean at a place in a program, and what a module offers. */
import type { Identifier, Path } from "../syntax/ast.ts";
import { fail, fixAt, ProgramError, type Details } from "../syntax/diagnostics.ts";
import type { Span } from "../syntax/source.ts";
import type { Functor, FunctorName } from "./instances.ts";
import type { Naming } from "./naming.ts";
import type { Observer } from "./observer.ts";
import type { BinaryOperator, Lifting, Pattern, Type, TypeDefinition, Uniqueness, Variable } from "./tree.ts";
import { none } from "./types.ts";

/** A type with its parameters. */
export type Scheme = TypeDefinition;

interface Sited {
  /** The name that introduced it: behind a module type, the one in the specification. Built-in ones have none. */
  readonly site?: Span;
}

export interface Value extends Scheme, Sited {
  readonly kind: "value";
  readonly variable: Variable;
  /** Those of its definition, if it has one. */
  readonly parameters: readonly Pattern[];
}

export const valueOf = (
  variable: Variable,
  { typeParameters, sizeParameters, type, parameters = none }: Scheme & Partial<Pick<Value, "parameters">>,
): Value => ({
  kind: "value",
  site: variable.span,
  variable,
  parameters,
  typeParameters,
  sizeParameters,
  type,
});

export const monomorphic = (variable: Variable, type: Type): Value =>
  valueOf(variable, { typeParameters: none, sizeParameters: none, type });

export interface TypeConstructor extends TypeDefinition, Sited {
  readonly kind: "type";
  /** The kinds of the parameters, in the order in which they were written. */
  readonly order: readonly ("type" | "size")[];
  readonly lifting: Lifting;
  readonly marks: Uniqueness;
  /** Of an abbreviation's definition. */
  readonly naming?: Naming;
}

/** A module with names yet to be chosen: those whose `meaning` has this owner. */
export interface Signature extends Sited {
  readonly kind: "signature";
  readonly owner: Functor;
  readonly module: Module;
}

export interface Structure extends Sited {
  readonly kind: "structure";
  readonly terms: ReadonlyMap<string, Term | Deferred<Term>>;
  readonly types: ReadonlyMap<string, TypeConstructor | Broken>;
  readonly signatures: ReadonlyMap<string, Signature | Deferred<Signature> | Broken>;
  /** Whether an error may have cost it some members. */
  readonly isIncomplete: boolean;
}

export interface ParametricModule extends Sited {
  readonly kind: "functor";
  readonly name: FunctorName;
  readonly parameter: Signature;
  readonly result: Signature;
}

export type Module = Structure | ParametricModule;

/** The name of a declaration that had an error. What uses it is abandoned without another message. */
export interface Broken extends Sited {
  readonly kind: "broken";
  /** What a lenient check made of it. */
  readonly guess?: Member;
}
export const broken: Broken = { kind: "broken" };

interface Operator extends Sited {
  readonly kind: "operator";
  readonly operator: BinaryOperator;
}

export type Term = Value | Module | Broken | Operator;

interface Members {
  terms: Term;
  types: TypeConstructor | Broken;
  signatures: Signature | Broken;
}
export type Space = keyof Members;
export type Member = Members[Space];
type Sound<S extends Space> = Exclude<Members[S], Broken>;

export const spaces: readonly Space[] = ["terms", "types", "signatures"];

/** A member of the prelude, which is checked only if a program uses it. That keeps start-up short. */
export interface Deferred<T> {
  readonly kind: "deferred";
  readonly force: () => T;
}

export function defer<T>(check: () => T): Deferred<T> {
  let result: T | undefined;
  return { kind: "deferred", force: () => (result ??= check()) };
}

export const forced = <T extends Member>(member: T | Deferred<T>): T =>
  member.kind === "deferred" ? member.force() : member;

export function abandon(): never {
  throw new ProgramError([]);
}

/** A structure that is still gaining members. */
export class Bindings implements Structure {
  readonly kind = "structure";
  readonly terms = new Map<string, Term | Deferred<Term>>();
  readonly types = new Map<string, TypeConstructor | Broken>();
  readonly signatures = new Map<string, Signature | Deferred<Signature> | Broken>();
  isIncomplete = false;
  readonly #observer: Observer | undefined;

  constructor(observer?: Observer) {
    this.#observer = observer;
  }

  /** Adds what a name in the source introduces. */
  define<S extends Space>(space: S, identifier: Identifier, given: Members[S]): void {
    const member = given.site === identifier.span ? given : { ...given, site: identifier.span };
    (this[space] as Map<string, unknown>).set(identifier.name, member);
    this.#observer?.bound(identifier, member);
  }

  defineValue(value: Value): void {
    this.define("terms", value.variable, value);
  }

  include(other: Structure): this {
    for (const [name, term] of other.terms) this.terms.set(name, term);
    for (const [name, type] of other.types) this.types.set(name, type);
    for (const [name, signature] of other.signatures) this.signatures.set(name, signature);
    this.isIncomplete ||= other.isIncomplete;
    return this;
  }
}

const nouns = { terms: "name", types: "type", signatures: "module type" };

/** A stack of structures, innermost last. A chain of `let`s shares one, so that the stack stays shallow. */
export class Scope {
  private readonly layers: Structure[];
  readonly observer: Observer | undefined;
  /** Whether to pass over errors, to learn as much as possible of code that has some. Nothing is compiled from that. */
  readonly isLenient: boolean;

  constructor(outermost: readonly Structure[], observer?: Observer, isLenient = false) {
    this.layers = [...outermost];
    this.observer = observer;
    this.isLenient = isLenient;
  }

  /** Runs `check` with a new innermost layer, which it may add to. */
  within<T>(check: (layer: Bindings) => T): T {
    const layer = new Bindings(this.observer);
    return this.opening(layer, () => check(layer));
  }

  opening<T>(structure: Structure, check: () => T): T {
    this.layers.push(structure);
    try {
      return check();
    } finally {
      this.layers.pop();
    }
  }

  /** The same scope, for later or with more layers. What is added to the present layers shows in it too. */
  extended(...layers: Structure[]): Scope {
    return new Scope([...this.layers, ...layers], this.observer, this.isLenient);
  }

  observed(observer: Observer | undefined, isLenient = false): Scope {
    return new Scope(this.layers, observer, isLenient);
  }

  has(term: string): boolean {
    return this.layers.some(({ terms }) => terms.has(term));
  }

  find<S extends Space>(space: S, path: Path): Sound<S> {
    const last = path.length - 1;
    return last === 0
      ? this.lookUp(this.layers, space, path[0], "")
      : this.member(this.structure(path.slice(0, last)), space, path, last);
  }

  /** The member that `path[position]` names in the module that the path before it names. */
  member<S extends Space>(structure: Structure, space: S, path: Path, position: number): Sound<S> {
    return this.lookUp([structure], space, path[position], path[position - 1].name);
  }

  structure(path: Path): Structure {
    return asStructure(this.find("terms", path), path[path.length - 1]);
  }

  private lookUp<S extends Space>(layers: readonly Structure[], space: S, name: Identifier, owner: string): Sound<S> {
    this.observer?.seeking?.(name, space, layers);
    for (let position = layers.length - 1; position >= 0; position--) {
      const found = layers[position][space].get(name.name);
      if (!found) continue;
      const member = forced<Member>(found);
      this.observer?.used(name, member);
      return (member.kind === "broken" ? (this.isLenient && member.guess) || abandon() : member) as Sound<S>;
    }
    if (this.isLenient || layers.some((layer) => layer.isIncomplete)) abandon();
    const lacks = owner ? `the module \`${owner}\` has no` : "unknown";
    const candidates = layers.flatMap((layer) => [...layer[space].keys()]);
    fail(name.span, `${lacks} ${nouns[space]} \`${name.name}\``, suggestion(name, candidates));
  }
}

export function asStructure(term: Term, { name, span }: Identifier): Structure {
  if (term.kind === "structure") return term;
  if (term.kind !== "functor") fail(span, `\`${name}\` is not a module`);
  fail(span, `\`${name}\` is a parametric module`, { notes: ["apply it to a module before using its members"] });
}

/** Offers a name that differs from this one only in a short stretch, as a slip of the fingers would. */
export function suggestion({ name, span }: Identifier, candidates: readonly string[]): Details {
  function difference(other: string): number {
    const shorter = Math.min(name.length, other.length);
    let prefix = 0;
    while (prefix < shorter && name[prefix] === other[prefix]) prefix++;
    let suffix = 0;
    while (prefix + suffix < shorter && name.at(-1 - suffix) === other.at(-1 - suffix)) suffix++;
    return Math.max(name.length, other.length) - prefix - suffix;
  }
  const tolerance = Math.min(2, Math.floor((name.length - 1) / 2));
  const [similar] = candidates
    .filter((other) => difference(other) <= tolerance)
    .sort((a, b) => difference(a) - difference(b));
  if (!similar) return {};
  return { notes: [`did you mean \`${similar}\`?`], fixes: [fixAt(span, `Change to \`${similar}\``, similar)] };
}

/** Fails if a name occurs twice. */
export function requireDistinct(names: readonly Identifier[], noun: string): void {
  const seen = new Map<string, Identifier>();
  for (const identifier of names) {
    const { name, span } = identifier;
    const earlier = seen.get(name);
    if (earlier) fail(span, `the ${noun} \`${name}\` is given twice`, { labels: [[earlier.span, "first here"]] });
    seen.set(name, identifier);
  }
}
