/** Looks for a counterexample to an entry point marked `#[prop]`, in the interpreter, and makes it small. */
import { createHash } from "node:crypto";
import type { CheckedProgram } from "../check.ts";
import { copy, equal } from "../interpreter/arrays.ts";
import { drawUpTo, randomValue, smallerValues, type Draw } from "../interpreter/candidates.ts";
import { Interpreter, RunFailure } from "../interpreter/interpreter.ts";
import { showValue } from "../interpreter/show.ts";
import type { LiveType } from "../interpreter/types.ts";
import { fromBigInt, type Value } from "../interpreter/values.ts";
import { showType } from "../types/show.ts";
import type { Definition, Type } from "../types/tree.ts";

const candidateCount = 100;
const defaultSize = 50;
const mostShrinkingTries = 5000;
/** How often a program's own shrinker may be of no use before it is taken to be done. */
const shrinkerPatience = 100;

/** The types of the parameters and the result, without sizes. */
function signatureOf(type: Type): string[] {
  if (type.kind === "exists") return signatureOf(type.type);
  if (type.kind === "function") return [...signatureOf(type.parameter), ...signatureOf(type.result)];
  return [
    showType(type)
      .replace(/\?(\[[^\]]*\])+\./g, "")
      .replace(/\[[^\]]*\]/g, "[]"),
  ];
}

/** Throws a `SyntaxError` if the property, or what its attribute names, is not as it must be. */
function partsOf({ entryDefinitions }: CheckedProgram, name: string) {
  function entry(name: string, wanted: (own: string[]) => string[]): Definition {
    const found = entryDefinitions.find(({ variable }) => variable.name === name);
    if (!found) throw new SyntaxError(`there is no entry point ${name}`);
    const own = signatureOf(found.type);
    if (own.join() !== wanted(own).join()) throw new SyntaxError(`${name} must have type ${wanted(own).join(" -> ")}`);
    return found;
  }
  const property = entry(name, ([first]) => [first, "bool"]);
  const settings = property.attributes.find(({ name }) => name === "prop")?.arguments;
  if (!settings) throw new SyntaxError(`${name} must be marked #[prop]`);
  const given = new Map(settings.map((setting) => [setting.name, setting.arguments.map(({ name }) => name).join()]));
  if (
    given.size < settings.length ||
    [...given].some((setting) => !/^((gen|shrink),[^,]+|size,\d+)$/.test(setting.join()))
  ) {
    throw new SyntaxError("#[prop] takes only gen(NAME), shrink(NAME) and size(NUMBER), each at most once");
  }
  const [candidate] = signatureOf(property.type);
  const named = (setting: string, ...signature: string[]) =>
    given.has(setting) ? entry(given.get(setting)!, () => signature) : undefined;
  const [generator, shrinker] = [named("gen", "i64", "u64", candidate), named("shrink", candidate, "u64", candidate)];
  return { property, generator, shrinker, size: Number(given.get("size") ?? defaultSize) };
}

/** Describes a counterexample, if it finds one. Throws a `RunFailure` if the generator or the shrinker fails. */
export function refute(checked: CheckedProgram, name: string, seed: number): string | undefined {
  const { property, generator, shrinker, size } = partsOf(checked, name);
  const interpreter = new Interpreter();
  let drawn = 0;
  const draw: Draw = () => createHash("sha256").update(`${seed} ${drawn++}`).digest().readBigUInt64LE();

  /** Nothing if the property holds, and otherwise the empty string or the error. */
  function verdict(candidate: Value): string | undefined {
    try {
      return interpreter.call(property, [copy(candidate)]).value ? undefined : "";
    } catch (error) {
      if (error instanceof RunFailure) return `\n${error.message}`;
      throw error;
    }
  }
  function* ownSmaller(value: Value) {
    for (let tries = 0; tries < shrinkerPatience; tries++) {
      const smaller = interpreter.call(shrinker!, [copy(value), fromBigInt(draw())]).value;
      if (!equal(smaller, value)) yield smaller;
    }
  }

  /** A smaller value counts only if it fails in the same way: it may have sizes that the property does not take. */
  function shrunk(start: Value, type: LiveType, failure: string): Value {
    const kindOf = (text?: string) => text?.replace(/-?\d+/g, "");
    let [smallest, tries] = [start, 0];
    for (let before; !Object.is(before, smallest);) {
      before = smallest;
      for (const smaller of shrinker ? ownSmaller(before) : smallerValues(before, type)) {
        if (++tries > mostShrinkingTries) return smallest;
        if (kindOf(verdict(smaller)) !== kindOf(failure)) continue;
        smallest = smaller;
        break;
      }
    }
    return smallest;
  }

  for (let count = 1; count <= candidateCount; count++) {
    const limit = Math.ceil((size * count) / candidateCount);
    const type = interpreter.parameterType(property, () => drawUpTo(draw, limit));
    const candidate = generator
      ? interpreter.call(generator, [size, fromBigInt(draw())]).value
      : randomValue(type, limit, draw);
    const first = verdict(candidate);
    if (first === undefined) continue;
    const smallest = shrunk(candidate, type, first);
    return `it fails for ${showValue(smallest, type, true)} (candidate ${count} with --seed=${seed})${verdict(smallest)}`;
  }
  return undefined;
}
