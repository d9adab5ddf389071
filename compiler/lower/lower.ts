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
import { rangeOf, type Span } from "../syntax/source.ts";
import { ModuleInstance } from "../types/instances.ts";
import type { Definition as SourceDefinition, Name, Variable as SourceVariable } from "../types/tree.ts";
import { describedKind, describeLeaf, receiveArguments, takesPlainValues } from "./entry-values.ts";
import { Frame } from "./frames.ts";
import { kindOf } from "./function-builder.ts";
import { apply, instantiate, moduleClosure } from "./functions.ts";
import { KeptConstants } from "./kept-constants.ts";
import { dimensionOf } from "./layouts.ts";
import { Lowering } from "./lowering.ts";
import { atomsOf, field, unit, type Value } from "./values.ts";

export interface LowerOptions {
  /** An executable by default. */
  readonly product?: Product;
  /** Leaves out the other entry points. Its functions and tuning parameters keep the names that they have among them. */
  readonly only?: string;
  /** Ignores `#[unsafe]`. */
  readonly isSafe?: boolean;
  /** Has an executable read any opaque argument as its leaves, and not only a tuple of plain values. */
  readonly readsLeaves?: boolean;
  /** Bindings to treat as if they had `#[debug_to_file]`, each as `name` or `function.name`. */
  readonly captures?: readonly string[];
}

/**
 * The program must have no errors. Throws a `ProgramError` for what cannot be compiled.
 *
 * The entry points of a library or a server take and give opaque values as their leaves. A library has one more entry
 * point, which computes its constants.
 */
export function lower({ files, entryPoints, entryDefinitions }: CheckedProgram, options: LowerOptions = {}): Program {
  const { product = "executable", isSafe = false, readsLeaves, captures = [], only } = options;
  const takenNames = new Set(entryPoints.map(({ name }) => name));
  const characters = files.reduce((sum, { source }) => sum + (source.isPrelude ? 0 : source.text.length), 0);
  const begin = (name: string, span: Span) =>
    new Lowering({ span, definition: name, caller: undefined }, takenNames, isSafe, characters);
  const top = new ModuleInstance();
  const first = entryDefinitions.at(0);
  const kept = product === "library" && first ? new KeptConstants(begin(constantsName, first.span)) : undefined;
  const last = entryPoints.findIndex(({ name }) => name === only);
  const finishers = (last < 0 ? entryPoints : entryPoints.slice(0, last + 1)).map(
    (description, at): (() => LoweredEntry) => {
      const source = entryDefinitions[at];
      if (product === "executable" && !readsLeaves && !takesPlainValues(source))
        return () => ({ description, definitions: [] });
      const lowering = Object.assign(begin(description.name, source.span), { kept, captures });
      return lowerEntry(lowering, description, source, top, product);
    },
  );
  const lowered = finishers.slice(Math.max(0, last)).map((finish) => finish());
  if (kept && kept.lowering.constants.size > 0) lowered.push(constantsEntry(kept));
  return {
    definitions: lowered.flatMap(({ definitions }) => definitions),
    entryPoints: lowered.map(({ description, definitions }) => ({
      description,
      definition: definitions.at(-1)?.signature.name,
    })),
  };
}

const isOpaque = ({ element }: EntryValue): boolean => element === undefined;

const constantsName = "constants'";

interface LoweredEntry {
  readonly description: EntryPoint;
  /** The functions that it calls, and then its own. */
  readonly definitions: readonly Definition[];
}

const calledIn = ({ versions }: Lowering) => [...versions.values()].flatMap(({ definition }) => definition ?? []);

/** Gives a function that finishes the work, once the kept constants of all entry points are known. */
function lowerEntry(
  lowering: Lowering,
  entry: EntryPoint,
  source: SourceDefinition,
  top: ModuleInstance,
  product: Product,
) {
  const { name } = entry;
  const { b } = lowering;
  const { origin } = b;
  const frame = new Frame(top, name);
  const received = receiveArguments(lowering, entry, source, frame);
  const closure = moduleClosure(lowering, source, top);
  const sizes = source.sizeParameters.map((variable) => dimensionOf(sizeNamed(variable), frame));
  const result = apply(lowering, instantiate(lowering, closure, { types: [], sizes }), received.args);
  const atoms = product === "executable" && entry.results.length === 0 ? [] : atomsOf(result);
  const hidesResults = product === "executable" && entry.results.some(isOpaque);

  return (): LoweredEntry => {
    const constants = [...(lowering.kept?.variables ?? [])].map((variable) => b.capture(variable));
    const leaves = [...received.leaves, ...constants.map((constant) => describeLeaf(kindOf(constant)))];
    const signature: Signature = {
      name: hidesResults ? lowering.functionName(name) : name,
      parameters: leaves.map((value) => ({ ...describedKind(value), consumed: value.consumed })),
      results: atoms.map(kindOf),
      inlining: "never",
    };
    const parameters = withSizes([...received.inputs, ...constants]).map(asArray);
    const own = { signature, parameters, body: b.finish(withSizes(atoms)), origin };
    const results = product === "executable" ? entry.results : signature.results.map((kind) => describeLeaf(kind));
    return {
      description: { ...entry, parameters: leaves, results },
      definitions: [...calledIn(lowering), own, ...(hidesResults ? [withoutOpaqueResults(entry, own, result)] : [])],
    };
  };
}

function constantsEntry({ lowering, variables }: KeptConstants): LoweredEntry {
  const { b } = lowering;
  const [{ origin }, kinds] = [b, [...variables].map(kindOf)];
  const name = lowering.functionName(constantsName);
  const signature: Signature = { name, parameters: [], results: kinds, inlining: "never" };
  return {
    description: {
      name,
      source: rangeOf(origin.span),
      parameters: [],
      results: kinds.map((kind) => describeLeaf(kind)),
    },
    definitions: [
      ...calledIn(lowering),
      { signature, parameters: [], body: b.finish(withSizes([...variables])), origin },
    ],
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
