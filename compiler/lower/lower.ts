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
import { asArray, type Definition, i64, type Program, type Signature, withSizes } from "../core/ir.ts";
import type { EntryPoint, EntryValue, Product } from "../program-map.ts";
import { rangeOf } from "../syntax/source.ts";
import { ModuleInstance, type Resolved } from "../types/instances.ts";
import type { Definition as SourceDefinition, Name, Variable as SourceVariable } from "../types/tree.ts";
import { describedKind, describeLeaf, receiveArguments, takesPlainValues } from "./entry-values.ts";
import { Frame } from "./frames.ts";
import { kindOf } from "./function-builder.ts";
import { apply, constantValue, instantiate, moduleClosure } from "./functions.ts";
import { dimensionOf } from "./layouts.ts";
import { Lowering } from "./lowering.ts";
import { atomsOf, field, unit, type Value } from "./values.ts";

export interface LowerOptions {
  /** An executable by default. */
  readonly product?: Product;
  /** Ignores `#[unsafe]`. */
  readonly isSafe?: boolean;
  /** Has an executable read any opaque argument as its leaves, and not only a tuple of plain values. */
  readonly readsLeaves?: boolean;
}

/**
 * The program must have no errors. Throws a `ProgramError` for what cannot be compiled.
 *
 * The entry points of a library or a server take and give opaque values as their leaves. A library has one more entry
 * point, which evaluates the constants that the others use: one that fails must do so when a context is made.
 */
export function lower({ entryPoints, entryDefinitions }: CheckedProgram, options: LowerOptions = {}): Program {
  const { product = "executable", isSafe = false, readsLeaves } = options;
  const shared = { takenNames: new Set(entryPoints.map(({ name }) => name)), top: new ModuleInstance(), isSafe };
  const lowered = entryPoints.map((description, at): LoweredEntry => {
    if (product === "executable" && !readsLeaves && !takesPlainValues(entryDefinitions[at]))
      return { description, definitions: [], constants: [] };
    return lowerEntry(description, entryDefinitions[at], shared, product);
  });
  const constants = lowered.flatMap((entry) => entry.constants);
  if (product === "library" && constants.length > 0) lowered.push(lowerConstants(constants, shared));
  return {
    definitions: lowered.flatMap(({ definitions }) => definitions),
    entryPoints: lowered.map(({ description, definitions }) => ({
      description,
      definition: definitions.at(-1)?.signature.name,
    })),
  };
}

const isOpaque = ({ element }: EntryValue): boolean => element === undefined;

interface Shared {
  readonly takenNames: Set<string>;
  readonly top: ModuleInstance;
  readonly isSafe: boolean;
}

interface LoweredEntry {
  readonly description: EntryPoint;
  /** The functions that it calls, and then its own. */
  readonly definitions: readonly Definition[];
  readonly constants: readonly Resolved<SourceDefinition>[];
}

const calledIn = ({ versions }: Lowering) => [...versions.values()].flatMap(({ definition }) => definition ?? []);

const constantsIn = ({ closures, constants }: Lowering) =>
  [...closures].flatMap(([instance, inInstance]) =>
    [...inInstance].filter(([, closure]) => constants.has(closure)).map(([definition]) => ({ definition, instance })),
  );

function lowerEntry(entry: EntryPoint, source: SourceDefinition, shared: Shared, product: Product): LoweredEntry {
  const { name } = entry;
  const origin = { span: source.span, definition: name, caller: undefined };
  const lowering = new Lowering(origin, shared.takenNames, shared.isSafe);
  const frame = new Frame(shared.top, name);
  const { leaves, inputs, args } = receiveArguments(lowering, entry, source, frame);

  const closure = moduleClosure(lowering, source, frame.instance);
  const sizes = source.sizeParameters.map((variable) => dimensionOf(sizeNamed(variable), frame));
  const result = apply(lowering, instantiate(lowering, closure, { types: [], sizes }), args);
  const atoms = product === "executable" && entry.results.length === 0 ? [] : atomsOf(result);
  const hidesResults = product === "executable" && entry.results.some(isOpaque);
  const signature: Signature = {
    name: hidesResults ? lowering.functionName(name) : name,
    parameters: leaves.map((value) => ({ ...describedKind(value), consumed: value.consumed })),
    results: atoms.map(kindOf),
    inlining: "never",
  };
  const own = {
    signature,
    parameters: withSizes(inputs).map(asArray),
    body: lowering.b.finish(withSizes(atoms)),
    origin,
  };
  const results = signature.results.map((kind) => describeLeaf(kind));
  return {
    description: { ...entry, parameters: leaves, results: product === "executable" ? entry.results : results },
    definitions: [...calledIn(lowering), own, ...(hidesResults ? [withoutOpaqueResults(entry, own, result)] : [])],
    constants: constantsIn(lowering),
  };
}

function lowerConstants(constants: LoweredEntry["constants"], { takenNames, isSafe }: Shared): LoweredEntry {
  const [name, { span }] = ["constants'", constants[0].definition];
  const origin = { span, definition: name, caller: undefined };
  const lowering = new Lowering(origin, takenNames, isSafe);
  for (const { definition, instance } of constants)
    constantValue(lowering, moduleClosure(lowering, definition, instance));
  const signature: Signature = { name: lowering.functionName(name), parameters: [], results: [], inlining: "never" };
  return {
    description: { name, source: rangeOf(span), parameters: [], results: [] },
    definitions: [...calledIn(lowering), { signature, parameters: [], body: lowering.b.finish([]), origin }],
    constants: [],
  };
}

/** An opaque result is computed, so that it can be timed, and then gives way to a `bool` or an empty array of them. */
function withoutOpaqueResults({ name, results }: EntryPoint, whole: Definition, value: Value): Definition {
  const parts = results.map((_, at) => atomsOf(results.length > 1 ? field(value, `${at}`) : value));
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
