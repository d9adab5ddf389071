/** What names mean at a place in a program, and what a module offers. */
import type { Identifier, Path } from "../syntax/ast.ts";
import { fail, ProgramError } from "../syntax/diagnostics.ts";
import type { Functor, FunctorName } from "./instances.ts";
import type { BinaryOperator, Lifting, Type, TypeDefinition, Uniqueness, Variable } from "./tree.ts";
import { none } from "./types.ts";

/** A type with its parameters. */
export type Scheme = TypeDefinition;

export interface Value extends Scheme {
  readonly kind: "value";
  readonly variable: Variable;
}

export const valueOf = (variable: Variable, { typeParameters, sizeParameters, type }: Scheme): Value => ({
  kind: "value",
  variable,
  typeParameters,
  sizeParameters,
  type,
});

export const monomorphic = (variable: Variable, type: Type): Value =>
  valueOf(variable, { typeParameters: none, sizeParameters: none, type });

export interface TypeConstructor extends TypeDefinition {
  readonly kind: "type";
  /** The kinds of the parameters, in the order in which they were written. */
  readonly order: readonly ("type" | "size")[];
  readonly lifting: Lifting;
  readonly marks: Uniqueness;
}

/** A module with names yet to be chosen: those whose `meaning` has this owner. */
export interface Signature {
  readonly kind: "signature";
  readonly owner: Functor;
  readonly module: Module;
}

export interface Structure {
  readonly kind: "structure";
  readonly terms: ReadonlyMap<string, Term | Deferred<Term>>;
  readonly types: ReadonlyMap<string, TypeConstructor | Broken>;
  readonly signatures: ReadonlyMap<string, Signature | Deferred<Signature> | Broken>;
  /** Whether an error may have cost it some members. */
  readonly isIncomplete: boolean;
}

export interface ParametricModule {
  readonly kind: "functor";
  readonly name: FunctorName;
  readonly parameter: Signature;
  readonly result: Signature;
}

export type Module = Structure | ParametricModule;

/** The name of a declaration that had an error. What uses it is abandoned without another message. */
export const broken = { kind: "broken" } as const;
export type Broken = typeof broken;

export type Term = Value | Module | Broken | { readonly kind: "operator"; readonly operator: BinaryOperator };

/** A member of the prelude, which is checked only if a program uses it. That keeps start-up short. */
export interface Deferred<T> {
  readonly kind: "deferred";
  readonly force: () => T;
}

export function defer<T>(check: () => T): Deferred<T> {
  let result: T | undefined;
  return { kind: "deferred", force: () => (result ??= check()) };
}

export const forced = (term: Term | Deferred<Term>): Term => (term.kind === "deferred" ? term.force() : term);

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

  include(other: Structure): this {
    for (const [name, term] of other.terms) this.terms.set(name, term);
    for (const [name, type] of other.types) this.types.set(name, type);
    for (const [name, signature] of other.signatures) this.signatures.set(name, signature);
    this.isIncomplete ||= other.isIncomplete;
    return this;
  }
}

type Space = "terms" | "types" | "signatures";
type Member<S extends Space> = Exclude<
  Structure[S] extends ReadonlyMap<string, infer T> ? T : never,
  Broken | Deferred<unknown>
>;

const nouns = { terms: "name", types: "type", signatures: "module type" };

/** A stack of structures, innermost last. A chain of `let`s shares one, so that the stack stays shallow. */
export class Scope {
  private readonly layers: Structure[];

  constructor(outermost: readonly Structure[]) {
    this.layers = [...outermost];
  }

  /** Runs `check` with a new innermost layer, which it may add to. */
  within<T>(check: (layer: Bindings) => T): T {
    const layer = new Bindings();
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
    return new Scope([...this.layers, ...layers]);
  }

  has(term: string): boolean {
    return this.layers.some(({ terms }) => terms.has(term));
  }

  find<S extends Space>(space: S, path: Path): Member<S> {
    const last = path.length - 1;
    return last === 0
      ? lookUp(this.layers, space, path[0], "")
      : this.member(this.structure(path.slice(0, last)), space, path, last);
  }

  /** The member that `path[position]` names in the module that the path before it names. */
  member<S extends Space>(structure: Structure, space: S, path: Path, position: number): Member<S> {
    return lookUp([structure], space, path[position], path[position - 1].name);
  }

  structure(path: Path): Structure {
    return asStructure(this.find("terms", path), path[path.length - 1]);
  }
}

export function asStructure(term: Term, { name, span }: Identifier): Structure {
  if (term.kind === "structure") return term;
  if (term.kind !== "functor") fail(span, `\`${name}\` is not a module`);
  fail(span, `\`${name}\` is a parametric module`, { notes: ["apply it to a module before using its members"] });
}

function lookUp<S extends Space>(
  layers: readonly Structure[],
  space: S,
  identifier: Identifier,
  owner: string,
): Member<S> {
  for (let position = layers.length - 1; position >= 0; position--) {
    const found = layers[position][space].get(identifier.name);
    if (found?.kind === "broken") abandon();
    if (found) return (found.kind === "deferred" ? found.force() : found) as Member<S>;
  }
  if (layers.some((layer) => layer.isIncomplete)) abandon();
  const { name, span } = identifier;
  const similar = closest(
    name,
    layers.flatMap((layer) => [...layer[space].keys()]),
  );
  fail(
    span,
    owner ? `the module \`${owner}\` has no ${nouns[space]} \`${name}\`` : `unknown ${nouns[space]} \`${name}\``,
    {
      notes: similar ? [`did you mean \`${similar}\`?`] : [],
    },
  );
}

/** A name that differs from this one only in a short stretch, as a slip of the fingers would. */
export function closest(name: string, candidates: readonly string[]): string | undefined {
  function difference(other: string): number {
    const shorter = Math.min(name.length, other.length);
    let prefix = 0;
    while (prefix < shorter && name[prefix] === other[prefix]) prefix++;
    let suffix = 0;
    while (prefix + suffix < shorter && name.at(-1 - suffix) === other.at(-1 - suffix)) suffix++;
    return Math.max(name.length, other.length) - prefix - suffix;
  }
  const tolerance = Math.min(2, Math.floor((name.length - 1) / 2));
  return candidates.filter((other) => difference(other) <= tolerance).sort((a, b) => difference(a) - difference(b))[0];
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
