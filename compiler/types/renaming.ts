/** Replacing module-level names throughout a module. */
import { applyType } from "./annotations.ts";
import type { FunctorName, Meaning } from "./instances.ts";
import { defer, type Module, type Signature, type Term } from "./scope.ts";
import { mapEntries, mapList, mapSizeChildren, rewriter, type Rewriter } from "./traversal.ts";
import type { TypeDefinition, TypeName, Variable } from "./tree.ts";
import { memoised } from "./types.ts";

export type AnyMeaning = Meaning<unknown>;

/** The hooks are asked only about the names whose meaning `selects` accepts. */
export interface Renaming {
  readonly selects: (meaning: AnyMeaning) => boolean;
  readonly variable: (variable: Variable) => Variable;
  /** Another name, or a definition to expand. */
  readonly type: (name: TypeName) => TypeName | TypeDefinition;
  readonly functor: (name: FunctorName) => FunctorName;
}

/** The names that a signature leaves to be chosen. A parametric module's result shares its owner with the parameter. */
export const declaredBy =
  ({ owner }: Signature, isParameter: boolean) =>
  (meaning: AnyMeaning): boolean =>
    meaning.owner === owner && (meaning.kind === "parameter") === isParameter;

/** Gives each selected name a new one. `qualifier` goes before the names of types, for the sake of messages. */
export function freshNames(
  selects: Renaming["selects"],
  qualifier: string,
  meaningOf: <T>(original: { readonly meaning?: Meaning<T> }) => Meaning<T>,
): Renaming {
  return {
    selects,
    variable: memoised((original) => ({ ...original, meaning: meaningOf(original) })),
    type: memoised((original) => ({
      ...original,
      name: joinPath(qualifier, original.name),
      meaning: meaningOf(original),
    })),
    functor: memoised((original) => ({ meaning: meaningOf(original) })),
  };
}

export const joinPath = (prefix: string, rest: string): string =>
  prefix && rest ? `${prefix}.${rest}` : prefix + rest;

export const pathOf = ({ meaning }: { readonly meaning?: AnyMeaning }): string =>
  meaning?.kind === "specified" || meaning?.kind === "parameter" ? meaning.path : "";

export function typeRenamer(renaming: Renaming): Rewriter {
  const walk = rewriter({
    type(type) {
      if (type.kind !== "abstract" || !renaming.selects(type.name.meaning!)) return undefined;
      const typeArguments = mapList(type.typeArguments, walk.type);
      const sizeArguments = mapList(type.sizeArguments, walk.size);
      const name = renaming.type(type.name);
      return "type" in name
        ? applyType(name, sizeArguments, typeArguments)
        : { kind: "abstract", name, typeArguments, sizeArguments };
    },
    size(size) {
      if (size.kind !== "name" || !size.variable.meaning || !renaming.selects(size.variable.meaning)) return undefined;
      return mapSizeChildren({ ...size, variable: renaming.variable(size.variable) }, walk.type, walk.size);
    },
  });
  return walk;
}

export function rename(original: Module, renaming: Renaming): Module {
  const walk = typeRenamer(renaming);
  const isSelected = ({ meaning }: { readonly meaning?: AnyMeaning }) => meaning && renaming.selects(meaning);
  const signature = (inner: Signature): Signature => ({ ...inner, module: module(inner.module) });

  function term(inner: Term): Term {
    if (inner.kind !== "value") return inner.kind === "structure" || inner.kind === "functor" ? module(inner) : inner;
    const variable = isSelected(inner.variable) ? renaming.variable(inner.variable) : inner.variable;
    return { ...inner, variable, type: walk.type(inner.type) };
  }

  const module = memoised((inner: Module): Module => {
    if (inner.kind === "functor") {
      const name = isSelected(inner.name) ? renaming.functor(inner.name) : inner.name;
      return { ...inner, name, parameter: signature(inner.parameter), result: signature(inner.result) };
    }
    return {
      kind: "structure",
      site: inner.site,
      terms: mapEntries(inner.terms, (member) =>
        member.kind === "deferred" ? defer(() => term(member.force())) : term(member),
      ),
      types: mapEntries(inner.types, (type) => (type.kind === "type" ? { ...type, type: walk.type(type.type) } : type)),
      signatures: mapEntries(inner.signatures, (member) => (member.kind === "signature" ? signature(member) : member)),
      isIncomplete: inner.isIncomplete,
    };
  });
  return module(original);
}
