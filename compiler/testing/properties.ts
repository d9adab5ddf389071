/** Looks for a counterexample to an entry point marked `#[prop]`, and makes it small. The interpreter makes the values. */
import { createHash } from "node:crypto";
import type { CheckedProgram } from "../check.ts";
import { copy, equal } from "../interpreter/arrays.ts";
import { drawUpTo, randomValue, smallerValues, type Draw } from "../interpreter/candidates.ts";
import { Interpreter, RunFailure, type TypedValue } from "../interpreter/interpreter.ts";
import { showValue } from "../interpreter/show.ts";
import type { LiveType } from "../interpreter/types.ts";
import { fromBigInt, type Value } from "../interpreter/values.ts";
import type { EntryPoint } from "../program-map.ts";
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

export interface Trying {
  readonly seed: number;
  /** Nothing if the property holds, and otherwise the empty string, or a line break and the error. */
  readonly verdict: (property: EntryPoint, candidate: TypedValue) => Promise<string | undefined>;
  /** Runs the program's generator or shrinker, which may never end. */
  readonly limited: (work: () => Value) => Value;
}

/** Describes a counterexample, if it finds one. Throws a `RunFailure` if the generator fails. */
export async function refute(checked: CheckedProgram, name: string, trying: Trying): Promise<string | undefined> {
  const { seed, limited } = trying;
  const { property, generator, shrinker, size } = partsOf(checked, name);
  const entry = checked.entryPoints[checked.entryDefinitions.indexOf(property)];
  const interpreter = new Interpreter();
  let [drawn, remark] = [0, ""];
  const draw: Draw = () => createHash("sha256").update(`${seed} ${drawn++}`).digest().readBigUInt64LE();
  const randomly = (own: Definition, first: Value) =>
    limited(() => interpreter.call(own, [first, fromBigInt(draw())]).value);

  /** If the program's own shrinker fails, the general one takes over. */
  function* smallerThan(value: Value, type: LiveType) {
    try {
      for (let tries = 0; shrinker && !remark && tries < shrinkerPatience; tries++) {
        const smaller = randomly(shrinker, copy(value));
        if (!equal(smaller, value)) yield smaller;
      }
    } catch (error) {
      if (!(error instanceof RunFailure)) throw error;
      remark = `\nIts shrinker failed, so the general one was used: ${error.message}`;
    }
    if (!shrinker || remark) yield* smallerValues(value, type);
  }

  /** A smaller value counts only if it fails in the same way: it may have sizes that the property does not take. */
  async function shrunk(start: Value, type: LiveType, failure: string) {
    const kindOf = (text?: string) => text?.replace(/-?\d+/g, "");
    let [smallest, tries] = [{ value: start, failure }, 0];
    for (let before; before !== smallest;) {
      before = smallest;
      for (const value of smallerThan(before.value, type)) {
        if (++tries > mostShrinkingTries) return smallest;
        const found = await trying.verdict(entry, { value, type });
        if (found === undefined || kindOf(found) !== kindOf(failure)) continue;
        smallest = { value, failure: found };
        break;
      }
    }
    return smallest;
  }

  for (let count = 1; count <= candidateCount; count++) {
    const limit = Math.ceil((size * count) / candidateCount);
    const type = interpreter.parameterType(property, () => drawUpTo(draw, limit));
    const candidate = generator ? randomly(generator, size) : randomValue(type, limit, draw);
    const first = await trying.verdict(entry, { value: candidate, type });
    if (first === undefined) continue;
    const { value, failure } = await shrunk(candidate, type, first);
    return `it fails for ${showValue(value, type, true)} (candidate ${count} with --seed=${seed})${failure}${remark}`;
  }
  return undefined;
}
