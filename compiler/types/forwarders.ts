/** Fitting a value to its `val`. A module type may give it a less general type, with other type and size parameters. */
import { fail } from "../syntax/diagnostics.ts";
import { applyType } from "./annotations.ts";
import { apply } from "./applications.ts";
import { checkCausality } from "./causality.ts";
import { open } from "./existentials.ts";
import { Inference } from "./inference.ts";
import type { Place } from "./matching.ts";
import { explain } from "./mismatch.ts";
import { Scope, type Value } from "./scope.ts";
import { showType } from "./show.ts";
import type { Binding, Definition, Expression, Pattern, Type, Variable } from "./tree.ts";
import { anyPart, constantSize, named, nameOf, none, resolveSize, sizeOf, sizeVariableOf } from "./types.ts";
import { LocalType } from "./variables.ts";

const hidesSizes = (type: Type) => anyPart(type, ({ kind }) => kind === "exists");

/** How many parameters it takes to reach the last one that hides sizes. */
function hidingArity(type: Type): number {
  if (type.kind !== "function") return 0;
  const later = hidingArity(type.result);
  return later > 0 || hidesSizes(type.parameter) ? later + 1 : 0;
}

/**
 * The variable for `given` at the type `wanted`: its own, if neither has parameters. Otherwise it names a new definition,
 * whose body is `given` with its type and size arguments. That takes parameters only to read sizes that a `type~` hides.
 */
export function forward(wanted: Value, given: Value, path: string, place: Place): Variable {
  const { span } = given.variable;
  const inference = new Inference(new Scope(none));
  if (hidesSizes(wanted.type)) {
    fail(place.span, `the constant \`${path}\` would have a size that its type hides`, {
      notes: [`its type here is ${showType(wanted.type)}`, "make it a function of `()`"],
    });
  }
  const typeParameters = wanted.typeParameters.map(({ name, span, lifting }) =>
    Object.assign(new LocalType(name, span, ++inference.time), { lifting }),
  );
  const sizeParameters = wanted.sizeParameters.map(({ name, span }) => inference.local(name, span));
  const type = applyType(wanted, sizeParameters.map(sizeOf), typeParameters.map(named));

  const parameters: Pattern[] = [];
  const bindings: Binding[] = [];
  const values: Expression[] = [];
  let result = type;
  function reveal(part: Type, count: number): Type {
    if (count === 0 || part.kind !== "function") return (result = part);
    const sizes: Variable[] = [];
    const parameter = open(part.parameter, () => sizes[sizes.push(inference.local("size", span)) - 1]);
    const variable = part.name ?? inference.local("argument", span);
    parameters.push({ kind: "name", span, type: parameter, variable, unique: part.consumes });
    const value = nameOf(variable, parameter, span);
    values.push(value);
    bindings.push({ kind: "value", sizes, pattern: { kind: "wildcard", span, type: parameter }, value });
    return { ...part, parameter, result: reveal(part.result, count - 1) };
  }
  const expected = reveal(type, hidingArity(type));

  const instance = inference.instantiate(given, path, span);
  const clash = inference.unify(expected, instance.type, span);
  if (clash) {
    fail(place.span, `\`${path}\` does not have the type that its module type requires`, {
      labels: [
        [span, `has type ${showType(given.type)}`],
        [wanted.variable.span, `must have type ${showType(type)}`],
      ],
      notes: clash.kind === "types" ? [] : explain(clash),
    });
  }
  const count = ({ typeParameters, sizeParameters }: Value) => typeParameters.length + sizeParameters.length;
  if (count(wanted) + count(given) + parameters.length === 0) return given.variable;

  // What the module type leaves open is hidden by it, so any size will do.
  for (const size of instance.sizeArguments) {
    const variable = sizeVariableOf(resolveSize(size));
    if (variable) variable.solution = constantSize(0, span);
  }
  let body: Expression = inference.node({ kind: "name", span, variable: given.variable, ...instance, type: expected });
  if (parameters.length > 0) {
    const call = apply(inference, body, values, span, false);
    body = inference.node({ kind: "block", span, type: call.type, bindings, result: call });
  }
  inference.conclude();
  const meaning: Variable["meaning"] = { kind: "defined", owner: place.owner };
  const variable = { name: given.variable.name, span, meaning };
  const definition: Definition = {
    variable,
    span,
    typeParameters,
    sizeParameters,
    parameters,
    result,
    declared: undefined,
    type,
    body,
    attributes: none,
    isRecursive: false,
  };
  if (sizeParameters.length + given.sizeParameters.length > 0) checkCausality({ ...definition, parameters: none });
  meaning.definition = definition;
  return variable;
}
