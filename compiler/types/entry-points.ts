/** What an entry point takes and gives, and the limits on its type. */
import type { EntryPoint, EntryValue } from "../program-map.ts";
import { fail } from "../syntax/diagnostics.ts";
import { rangeOf } from "../syntax/source.ts";
import { applyType } from "./annotations.ts";
import { open } from "./existentials.ts";
import { ModuleInstance } from "./instances.ts";
import { showType } from "./show.ts";
import { bareSize, freeVariables, rewriter, witnessedBy } from "./traversal.ts";
import type { Definition, FunctionType, Type, Variable } from "./tree.ts";
import { holdsFunction, isTuple, sizeOf } from "./types.ts";

/** A function that the definition returns adds to the parameters, and a tuple that it returns is several results. */
export function describeEntry(definition: Definition): EntryPoint {
  const { variable } = definition;
  const arrows: FunctionType[] = [];
  let result = withoutInventedNames(definition);
  for (
    ;
    result.kind === "function" || result.kind === "exists";
    result = result.kind === "exists" ? result.type : result.result
  ) {
    if (result.kind === "function") arrows.push(result);
  }
  requireCallable(definition);
  const parameters = arrows.map(({ name, parameter, consumes }, position) => {
    const pattern = definition.parameters.at(position);
    return describe(pattern?.kind === "name" ? pattern.variable.name : (name?.name ?? ""), parameter, consumes);
  });
  const whole = result.kind === "abstract" ? concrete(result) : result;
  const parts = whole.kind === "record" && isTuple(whole) ? [...whole.fields.values()] : [result];
  const results = parts.map((part) => describe("", part, false));
  return { name: variable.name, source: rangeOf(variable.span), parameters, results };
}

/** One for each parameter, those of a function that is returned included. */
export function arrowsOf(type: Type): FunctionType[] {
  if (type.kind === "exists") return arrowsOf(type.type);
  return type.kind === "function" ? [type, ...arrowsOf(type.result)] : [];
}

/** Sizes that the user did not name show as `[]`, unless they tie two dimensions of the parameters together. */
function withoutInventedNames({ type }: Definition): Type {
  const counts = new Map<Variable, number>();
  for (let rest = type; rest.kind === "function"; rest = rest.result) {
    rewriter({
      size(size) {
        if (size.kind === "name") counts.set(size.variable, (counts.get(size.variable) ?? 0) + 1);
        return undefined;
      },
    }).type(rest.parameter);
  }
  return rewriter({
    size(size) {
      if (size.kind !== "name" || !isInvented(size.variable) || (counts.get(size.variable) ?? 0) > 1) return undefined;
      return sizeOf({ name: "", span: size.span });
    },
  }).type(type);
}

const isInvented = ({ name }: Variable) => /[₀-₉]$/.test(name);

function requireCallable({ variable: { name, span }, typeParameters, sizeParameters, type }: Definition): void {
  if (typeParameters.length > 0) {
    fail(span, `the entry point \`${name}\` cannot be polymorphic`, {
      notes: [`its type is ${showType(type)}`, "add type annotations, or write one entry point for each type"],
    });
  }
  const parameters: Type[] = [];
  let result = type;
  for (; result.kind === "function"; result = result.result) parameters.push(result.parameter);
  if ([...parameters, result].some((part) => holdsFunction(concrete(part)))) {
    fail(span, `the entry point \`${name}\` cannot take or return functions`, {
      notes: [`its type is ${showType(type)}`],
    });
  }
  const size = sizeParameters.find((parameter) => !parameters.some((part) => witnessedBy(part).has(parameter)));
  if (!size) return;
  const isMentioned = parameters.some((part) => freeVariables(part).has(size));
  fail(span, `the entry point \`${name}\` cannot learn the size \`${size.name}\` from its arguments`, {
    labels: [[size.span, isMentioned ? "no dimension is exactly this size" : "only the result has this size"]],
    notes: [`its type is ${showType(type)}`, "pass the size as an `i64` parameter"],
  });
}

/** The type with what its modules hide spelt out. Sizes that only a value knows are left without a name. */
export function concrete(type: Type, instance = new ModuleInstance()): Type {
  const walk = rewriter({
    type(part) {
      if (part.kind === "exists") return walk.type(open(part, ({ span }) => ({ name: "", span })));
      const found = part.kind === "abstract" && instance.type(part.name);
      if (!found || typeof found === "string") return undefined;
      const definition = { ...found.definition, type: concrete(found.definition.type, found.instance) };
      return applyType(definition, part.sizeArguments, part.typeArguments.map(walk.type));
    },
  });
  return walk.type(type);
}

/** An abstract type that is a number or an array of them is read and written as one. */
function describe(name: string, declared: Type, consumed: boolean): EntryValue {
  const type = concrete(declared);
  const shape: EntryValue["shape"][number][] = [];
  let element = type;
  for (; element.kind === "array"; element = element.element) {
    const size = bareSize(element.size);
    const isNamed = size.kind === "name" && size.variable.name !== "";
    shape.push(size.kind === "literal" ? Number(size.value) : isNamed ? size.variable.name : null);
  }
  return {
    name,
    type: showType(element.kind === "primitive" ? type : declared),
    element: element.kind === "primitive" ? element.name : undefined,
    shape,
    consumed,
  };
}
