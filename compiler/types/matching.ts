/** Fitting a module to a module type, for ascription and for the application of a parametric module. */
import { fail } from "../syntax/diagnostics.ts";
import type { Span } from "../syntax/source.ts";
import { applyType } from "./annotations.ts";
import { forward } from "./forwarders.ts";
import type { Functor, FunctorName, Members } from "./instances.ts";
import type { Observer } from "./observer.ts";
import { declaredBy, freshNames, joinPath, pathOf, rename, typeRenamer, type Renaming } from "./renaming.ts";
import {
  abandon,
  forced,
  type Module,
  type ParametricModule,
  type Signature,
  type TypeConstructor,
  type Value,
} from "./scope.ts";
import { showType } from "./show.ts";
import { witnessedBy } from "./traversal.ts";
import type { Type, TypeName } from "./tree.ts";
import { exceeds, memoised, named, sizeOf } from "./types.ts";
import { Solver } from "./unify.ts";

/** Where a module expression stands. */
export interface Place {
  readonly span: Span;
  /** The innermost parametric module around it. */
  readonly owner: Functor | undefined;
  /** The name that the module is being given, for the sake of messages. */
  readonly qualifier: string;
  readonly observer: Observer | undefined;
}

/** The module as the signature shows it, with new abstract types. */
export function ascribe(module: Module, signature: Signature, place: Place): Module {
  const { members, transparent } = match(module, signature, false, place);
  return rename(signature.module, { ...transparent, type: (name) => members.type(pathOf(name)) });
}

export function applyFunctor(functor: ParametricModule, argument: Module, place: Place): Module {
  const { members, transparent } = match(argument, functor.parameter, true, place);
  const application = { functor: functor.name, argument: members, span: place.span };
  const { owner } = place;
  const generated = freshNames(declaredBy(functor.result, false), place.qualifier, (inner) => ({
    kind: "result",
    owner,
    application,
    inner,
  }));
  // In one pass, because the argument may itself come from this parametric module.
  const choose = ({ meaning }: FunctorName | TypeName | Value["variable"]) =>
    transparent.selects(meaning!) ? transparent : generated;
  return rename(functor.result.module, {
    selects: (meaning) => transparent.selects(meaning) || generated.selects(meaning),
    variable: (variable) => choose(variable).variable(variable),
    type: (name) => choose(name).type(name),
    functor: (name) => choose(name).functor(name),
  });
}

/** The renaming that makes what a signature declares into the parameter of `owner`. */
export const asParameter = (selects: Renaming["selects"], owner: Functor, qualifier: string): Renaming =>
  freshNames(selects, qualifier, (name) => ({ kind: "parameter", owner, path: pathOf(name) }));

interface Pairs {
  readonly types: Map<string, [wanted: TypeConstructor, given: TypeConstructor]>;
  readonly values: Map<string, () => [wanted: Value, given: Value]>;
  readonly functors: Map<string, [wanted: ParametricModule, given: ParametricModule]>;
}

/** `transparent` replaces each name that the signature declares by what the module has for it. */
function match(module: Module, signature: Signature, isParameter: boolean, place: Place) {
  const { span, owner } = place;
  const pairs: Pairs = { types: new Map(), values: new Map(), functors: new Map() };
  pairUp(signature.module, module, "", pairs, place);
  const types = new Map<string, TypeName>();
  const functors = new Map<string, FunctorName>();
  const members: Members = {
    value: memoised((path) => {
      const [wanted, given] = pairs.values.get(path)?.() ?? abandon();
      place.observer?.implemented(wanted, given);
      return forward({ ...wanted, type: walk.type(wanted.type) }, given, path, place);
    }),
    type: (path) => types.get(path)!,
    functor: (path) => functors.get(path)!,
  };
  const transparent: Renaming = {
    selects: declaredBy(signature, isParameter),
    variable: (variable) => members.value(pathOf(variable)),
    type: memoised((name) => {
      const path = pathOf(name);
      const [wanted, definition] = pairs.types.get(path) ?? abandon();
      requireImplements(path, { ...wanted, lifting: name.lifting }, definition, span);
      const meaning = { kind: "defined", owner, definition } as const;
      types.set(path, { ...name, name: joinPath(place.qualifier, path), meaning });
      return definition;
    }),
    functor: (name) => functors.get(pathOf(name)) ?? name,
  };
  const walk = typeRenamer(transparent);
  for (const [path, [wanted, given]] of pairs.types)
    requireEqual(path, { ...wanted, type: walk.type(wanted.type) }, given, span);
  if (!span.file.isPrelude) for (const path of pairs.values.keys()) members.value(path);
  for (const [path, [wanted, given]] of pairs.functors) {
    const expected = rename(wanted, transparent);
    if (expected.kind === "functor") functors.set(path, adaptFunctor(expected, given, place));
  }
  return { members, transparent };
}

function pairUp(wanted: Module, given: Module, prefix: string, pairs: Pairs, place: Place): void {
  const { span, observer } = place;
  if (prefix) observer?.implemented(wanted, given);
  if (wanted.kind === "functor" && given.kind === "functor") return void pairs.functors.set(prefix, [wanted, given]);
  if (wanted.kind === "functor" || given.kind === "functor") {
    const subject = prefix ? `the module \`${prefix}\`` : "this module";
    fail(span, `${subject} must ${given.kind === "functor" ? "not " : ""}be parametric, to fit its module type`);
  }
  const lacks = (noun: string, path: string, at?: Span): never =>
    given.isIncomplete
      ? abandon()
      : fail(span, `this module lacks the ${noun} \`${path}\``, { labels: at && [[at, "required here"]] });
  const termNamed = (name: string) => {
    const member = given.terms.get(name);
    return member?.kind === "broken" ? abandon() : member && forced(member);
  };
  for (const [name, type] of wanted.types) {
    const path = joinPath(prefix, name);
    const found = given.types.get(name) ?? lacks("type", path);
    observer?.implemented(type, found);
    pairs.types.set(path, type.kind === "type" && found.kind === "type" ? [type, found] : abandon());
  }
  for (const [name, member] of wanted.terms) {
    const path = joinPath(prefix, name);
    if (member.kind === "structure" || member.kind === "functor") {
      const found = termNamed(name);
      pairUp(
        member,
        found?.kind === "structure" || found?.kind === "functor" ? found : lacks("module", path),
        path,
        pairs,
        place,
      );
      continue;
    }
    pairs.values.set(path, () => {
      const [value, found] = [forced(member), termNamed(name)];
      if (value.kind !== "value") abandon();
      return [value, found?.kind === "value" ? found : lacks("value", path, value.variable.span)];
    });
  }
}

function requireSameParameters(path: string, wanted: TypeConstructor, given: TypeConstructor, span: Span): void {
  const fits = (parameter: TypeName, position: number) =>
    !exceeds(parameter.lifting, given.typeParameters[position].lifting);
  if (wanted.order.join() === given.order.join() && wanted.typeParameters.every(fits)) return;
  fail(span, `the parameters of the type \`${path}\` do not fit its module type`, {
    notes: [`required: ${showHead(path, wanted)}`, `found: ${showHead(path, given)}`],
  });
}

export const liftingMarks = { plain: "", size: "~", full: "^" };

export function showHead(path: string, { order, typeParameters, sizeParameters, lifting }: TypeConstructor): string {
  const types = typeParameters.map((parameter) => `'${liftingMarks[parameter.lifting]}${parameter.name}`);
  const sizes = sizeParameters.map(({ name }) => `[${name}]`);
  return [`type${liftingMarks[lifting]}`, path, ...order.map((kind) => (kind === "type" ? types : sizes).shift())].join(
    " ",
  );
}

/** Whether `given` may stand for an abstract type. */
export function requireImplements(path: string, wanted: TypeConstructor, given: TypeConstructor, span: Span): void {
  requireSameParameters(path, wanted, given, span);
  if (exceeds(given.lifting, wanted.lifting)) {
    fail(span, `the type \`${path}\` is more lifted than its module type allows`, {
      notes: [`required: ${showHead(path, wanted)}`, `found: ${showHead(path, given)}`],
    });
  }
  const witnessed = witnessedBy(given.type);
  const size = given.sizeParameters.find((parameter) => !witnessed.has(parameter));
  if (size) fail(span, `to be abstract, the type \`${path}\` needs an array whose size is exactly \`${size.name}\``);
}

function requireEqual(path: string, wanted: TypeConstructor, given: TypeConstructor, span: Span): void {
  requireSameParameters(path, wanted, given, span);
  const solver = new Solver();
  const actual: Type = applyType(given, wanted.sizeParameters.map(sizeOf), wanted.typeParameters.map(named));
  if (!solver.unify(wanted.type, actual, span) && !solver.unify(actual, wanted.type, span)) return;
  fail(span, `the type \`${path}\` does not fit its module type`, {
    notes: [`required: ${showType(wanted.type)}`, `found: ${showType(actual)}`],
  });
}

/** Makes a parametric module of the wanted type, whose body applies the given one. */
function adaptFunctor(wanted: ParametricModule, given: ParametricModule, place: Place): FunctorName {
  const definition: Functor = {};
  const inside = { ...place, owner: definition };
  const parameter = asParameter(declaredBy(wanted.parameter, true), definition, "");
  const result = applyFunctor(given, rename(wanted.parameter.module, parameter), inside);
  const promised = { ...wanted.result, module: rename(wanted.result.module, parameter) };
  definition.result = match(result, promised, false, inside).members;
  return { meaning: { kind: "defined", owner: place.owner, definition } };
}
