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
import { define } from "../core/builder.ts";
import {
  asArray,
  type Atom,
  type Definition,
  i64,
  type Program,
  type Signature,
  type ValueKind,
  type Variable,
  withSizes,
} from "../core/ir.ts";
import type { EntryPoint, EntryValue } from "../program-map.ts";
import { ModuleInstance } from "../types/instances.ts";
import type {
  Definition as SourceDefinition,
  FunctionType,
  Name,
  Type,
  Variable as SourceVariable,
} from "../types/tree.ts";
import { Frame } from "./frames.ts";
import { kindOf } from "./function-builder.ts";
import { apply, instantiate, moduleClosure } from "./functions.ts";
import { type Dimension, dimensionOf, layoutOf, slotsOf } from "./layouts.ts";
import { Lowering } from "./lowering.ts";
import { nameAfter } from "./patterns.ts";
import { readSizes, sizeOf } from "./sizes.ts";
import { atomsOf, field, unit } from "./values.ts";

/** The program must have no errors. Throws a `ProgramError` for what cannot be compiled. */
export function lower({ entryPoints, entryDefinitions }: CheckedProgram): Program {
  const takenNames = new Set(entryPoints.map(({ name }) => name));
  const canRun = ({ parameters }: EntryPoint) => !parameters.some(isOpaque);
  return {
    definitions: entryPoints.flatMap((description, at) =>
      canRun(description) ? lowerEntry(description, entryDefinitions[at], takenNames) : [],
    ),
    entryPoints: entryPoints.map((description) => ({
      description,
      definition: canRun(description) ? description.name : undefined,
    })),
  };
}

const isOpaque = ({ element }: EntryValue): boolean => element === undefined;

const describedKind = ({ element = "bool", shape }: EntryValue): ValueKind => ({ element, rank: shape.length });

/** The functions that an entry point calls, and then its own definition. */
function lowerEntry(description: EntryPoint, source: SourceDefinition, takenNames: Set<string>): Definition[] {
  const { name } = description;
  const origin = { span: source.span, definition: name, caller: undefined };
  const lowering = new Lowering(origin, takenNames);
  const { b } = lowering;
  const frame = new Frame(new ModuleInstance(), name);
  const inputs = b.sizedVariables(description.parameters.map(describedKind));
  inputs.forEach((input, at) => b.name(input, description.parameters[at].name));
  const args = checkedArguments(lowering, source, inputs, frame);

  const closure = moduleClosure(lowering, source, frame.instance);
  const sizes = source.sizeParameters.map((variable) => dimensionOf(sizeNamed(variable), frame));
  const result = apply(lowering, instantiate(lowering, closure, { types: [], sizes }), args);
  const parts = description.results.map((_, at, all) => atomsOf(all.length > 1 ? field(result, `${at}`) : result));
  const hasOpaque = description.results.some(isOpaque);
  const signature: Signature = {
    name: hasOpaque ? lowering.functionName(name) : name,
    parameters: description.parameters.map((value) => ({ ...describedKind(value), consumed: value.consumed })),
    results: parts.flat().map(kindOf),
    inlining: "never",
  };
  const own = {
    signature,
    parameters: withSizes(inputs).map(asArray),
    body: b.finish(withSizes(parts.flat())),
    origin,
  };
  const called = [...lowering.versions.values()].flatMap(({ definition }) => definition ?? []);
  return hasOpaque ? [...called, own, withoutOpaqueResults(description, own, parts)] : [...called, own];
}

/** An opaque result is computed, so that it can be timed, and then gives way to a `bool` or an empty array of them. */
function withoutOpaqueResults({ name, results }: EntryPoint, whole: Definition, parts: readonly Atom[][]): Definition {
  const signature = { ...whole.signature, name, results: results.map(describedKind) };
  return define(signature, whole.origin, (b, inputs) => {
    const computed = b.call(whole.signature, inputs);
    return results.map((result, at) => {
      const [first] = computed.splice(0, parts[at].length);
      const shape = result.shape.map(() => i64(0));
      return !isOpaque(result) ? first : shape.length > 0 ? b.scratch({ element: "bool", shape }) : unit;
    });
  });
}

const sizeNamed = (variable: SourceVariable): Name => ({
  kind: "name",
  span: variable.span,
  type: { kind: "primitive", name: "i64" },
  variable,
  typeArguments: [],
  sizeArguments: [],
});

function arrowsOf(type: Type): FunctionType[] {
  if (type.kind === "exists") return arrowsOf(type.type);
  return type.kind === "function" ? [type, ...arrowsOf(type.result)] : [];
}

/** Asserts that the inputs have the sizes that their types give. */
function checkedArguments(
  lowering: Lowering,
  source: SourceDefinition,
  inputs: readonly Variable[],
  frame: Frame,
): Atom[] {
  const layouts = arrowsOf(source.type).map(({ name, parameter }, at) => {
    const layout = layoutOf(parameter, frame);
    if (name) frame.bind(name, inputs[at]);
    readSizes(source.sizeParameters, inputs[at], layout, frame);
    return layout;
  });
  for (const size of source.sizeParameters) nameAfter(lowering.b, size, frame);
  return inputs.map((input, at) =>
    checkedInput(lowering, input, input.hint || `${at + 1}`, slotsOf(layouts[at])[0].dimensions),
  );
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
