/**
 * From the typed tree to the core IR, by evaluating each entry point on unknown inputs.
 *
 * Modules, types, functions and the structure of records and sums are all known during that evaluation, so they leave
 * nothing behind. What is left is operations on scalars and arrays of scalars, with an assertion before each that the
 * language checks.
 *
 *   def twice f x = f (f x)                      a = x.0 + 1
 *   entry main (x: (i32, f32)) =          =>     b = a + 1
 *     twice (\(n, y) -> (n + 1, y)) x            return b, x.1
 */
import type { CheckedProgram } from "../check.ts";
import { asArray, type Atom, type Definition, type Program, type Variable, withSizes } from "../core/ir.ts";
import type { EntryPoint } from "../program-map.ts";
import { ModuleInstance } from "../types/instances.ts";
import type { Definition as SourceDefinition, Name, Variable as SourceVariable } from "../types/tree.ts";
import { Frame } from "./frames.ts";
import { kindOf } from "./function-builder.ts";
import { apply, instantiate, moduleClosure } from "./functions.ts";
import { type Dimension, dimensionOf, type Layout, layoutOf, slotsOf } from "./layouts.ts";
import { Lowering } from "./lowering.ts";
import { nameAfter } from "./patterns.ts";
import { readSizes, sizeOf } from "./sizes.ts";
import { atomsOf, mapAtoms, mapLeaves, unit, type Value } from "./values.ts";

/** The program must have no errors. Throws a `ProgramError` for what cannot be compiled. */
export function lower({ entryPoints, entryDefinitions }: CheckedProgram): Program {
  const takenNames = new Set(entryPoints.map(({ name }) => name));
  const isOpaque = ({ parameters, results }: EntryPoint) => [...parameters, ...results].some(({ element }) => !element);
  return {
    definitions: entryPoints.flatMap((description, at) =>
      isOpaque(description) ? [] : lowerEntry(description, entryDefinitions[at], takenNames),
    ),
    entryPoints: entryPoints.map((description) => ({
      description,
      definition: isOpaque(description) ? undefined : description.name,
    })),
  };
}

/** The functions that an entry point calls, and then its own definition. */
function lowerEntry(description: EntryPoint, source: SourceDefinition, takenNames: Set<string>): Definition[] {
  const { name } = description;
  const origin = { span: source.variable.span, definition: name, caller: undefined };
  const lowering = new Lowering(origin, takenNames);
  const { b } = lowering;
  const frame = new Frame(new ModuleInstance(), name);
  const inputs = b.sizedVariables(
    description.parameters.map(({ element, shape }) => ({ element: element ?? "bool", rank: shape.length })),
  );
  inputs.forEach((input, at) => b.name(input, description.parameters[at].name));
  const args = checkedArguments(lowering, source, inputs, frame);

  const closure = moduleClosure(lowering, source, frame.instance);
  const sizes = source.sizeParameters.map((variable) => dimensionOf(sizeNamed(variable), frame));
  const result = apply(lowering, instantiate(lowering, closure, { types: [], sizes }), args);
  const results = description.results.length > 0 ? atomsOf(result) : [];
  const signature = {
    name,
    parameters: inputs.map((input, at) => ({ ...kindOf(input), consumed: description.parameters[at].consumed })),
    results: results.map(kindOf),
    inlining: "never" as const,
  };
  const called = [...lowering.versions.values()].flatMap(({ definition }) => definition ?? []);
  return [
    ...called,
    { signature, parameters: withSizes(inputs).map(asArray), body: b.finish(withSizes(results)), origin },
  ];
}

const sizeNamed = (variable: SourceVariable): Name => ({
  kind: "name",
  span: variable.span,
  type: { kind: "primitive", name: "i64" },
  variable,
  typeArguments: [],
  sizeArguments: [],
});

/** Shares out the inputs among the parameters, and asserts that they have the sizes that the types give. */
function checkedArguments(
  lowering: Lowering,
  source: SourceDefinition,
  inputs: readonly Variable[],
  frame: Frame,
): Value[] {
  const parameters: { value: Value; layout: Layout }[] = [];
  let next = 0;
  for (
    let { type } = source;
    type.kind === "function";
    type = type.result.kind === "exists" ? type.result.type : type.result
  ) {
    const layout = layoutOf(type.parameter, frame);
    const isUnit = type.parameter.kind === "record" && type.parameter.fields.size === 0;
    const value = isUnit ? unit : mapLeaves(layout, (): Value => inputs[next++]);
    if (type.name) frame.bind(type.name, value);
    readSizes(source.sizeParameters, value, layout, frame);
    parameters.push({ value, layout });
  }
  for (const size of source.sizeParameters) nameAfter(lowering.b, size, frame);
  return parameters.map(({ value, layout }) => {
    const slots = slotsOf(layout);
    return mapAtoms(value, (input, at) => {
      const label = (input.kind === "variable" && input.hint) || `${inputs.findIndex((other) => other === input) + 1}`;
      return checkedInput(lowering, input, label, slots[at].dimensions);
    });
  });
}

function checkedInput(lowering: Lowering, input: Atom, label: string, dimensions: readonly Dimension[]): Atom {
  const { b } = lowering;
  const shape = dimensions.map((dimension, at) => {
    const actual = input.shape[at];
    const required = sizeOf(lowering, dimension) ?? actual;
    const { size } = dimension;
    const which = dimensions.length > 1 ? ` in dimension ${at + 1}` : "";
    const called = size.kind === "name" ? `${size.variable.name} = ` : "";
    b.assert(b.primitive("eq", actual, required), [
      `Entry point arguments have invalid sizes: argument ${label} has size `,
      actual,
      `${which}, which does not match ${called}`,
      required,
      ".",
    ]);
    return required;
  });
  return b.reshape(input, shape);
}
