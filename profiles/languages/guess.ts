/** Fills in a kernel's form from the way that its body uses its parameters, so that a first run needs no typing. */
import { isFloat, isInteger } from "../../compiler/syntax/primitive-types.ts";
import { closing, inside, spelled, type KernelDeclaration, type Words } from "./declarations.ts";
import type { ArrayForm, KernelForm, Parameter } from "./shapes.ts";

const sizeName =
  /^([nmkwhd]|n[xyz]|ld[abc]|(num|n_).*|.*(size|count|len|length|width|height|depth|rows|cols|columns|elements))$/i;
const isName = (word: string) => /^[A-Za-z_]/.test(word);
const blocks = ["256", "16, 16", "8, 8, 4"];

/** The template's part comes first, since the other parameters' types depend on it. */
export const guessTemplate = (
  { template }: KernelDeclaration,
  parameters: readonly Parameter[],
): Record<string, string> =>
  Object.fromEntries(
    parameters.map(({ name, type, kind }, at) => {
      const usual = kind === "template type" ? "float" : type === "bool" ? "false" : /tile/i.test(name) ? "16" : "256";
      const equals = template[at].indexOf("=");
      return [name, equals < 0 ? usual : spelled(template[at].slice(equals + 1))];
    }),
  );

class Body {
  readonly #words: Words;
  readonly #definitions = new Map<string, Words>();
  /** The integer parameter that a variable is kept below. */
  readonly bounds = new Map<string, string>();

  constructor(words: Words, integers: readonly string[]) {
    this.#words = words;
    for (const [at, word] of words.entries()) {
      const [next, after] = [words[at + 1], words[at + 2]];
      if ((next === "<" || next === ">=") && integers.includes(after) && !this.bounds.has(word))
        this.bounds.set(word, after);
      if (next !== "=" || !isName(word) || this.#definitions.has(word)) continue;
      let end = at + 2;
      while (end < words.length && !";,".includes(words[end]))
        end = (words[end] === "(" ? closing(words, end) : end) + 1;
      this.#definitions.set(word, words.slice(at + 2, end));
    }
  }

  /** With each variable followed by what it was defined as. */
  #unfolded(words: Words, depth = 2): Words {
    return words.flatMap((word) => {
      const definition = depth > 0 && !this.bounds.has(word) && this.#definitions.get(word);
      return definition ? [word, ...this.#unfolded(definition, depth - 1)] : word;
    });
  }

  /** The variable that holds a thread's place along an axis. */
  placeAlong(axis: number): string | undefined {
    return [...this.#definitions].find(([name, words]) => this.bounds.has(name) && usesAxis(words, axis))?.[0];
  }

  /** Each use of an array: its index, and what becomes of the element. */
  uses(array: string): { index: Words; isRead: boolean; isWritten: boolean }[] {
    const words = this.#words;
    return words.flatMap((word, at) => {
      if (word !== array || words[at - 1] === ".") return [];
      const callee = words[at - (words[at - 1] === "&" ? 3 : 2)] ?? "";
      const isIndexed = words[at + 1] === "[";
      const index = this.#unfolded(isIndexed ? inside(words, at + 1) : words.slice(at + 1, words.indexOf(";", at)));
      if (/^atom(ic)?_?(add|inc|or)/i.test(callee))
        return { index: isIndexed ? index : [], isRead: false, isWritten: true };
      if (!isIndexed && words[at - 1] !== "*") return { index, isRead: true, isWritten: true };
      const end = isIndexed ? closing(words, at + 1) : at;
      const next = words[end + (words[end + 1] === "." ? 3 : 1)] ?? "";
      const isWritten = /^([-+*/|&^]?=|\+\+|--)$/.test(next) || words[at - 1] === "&";
      return { index: isIndexed ? index : [], isRead: next !== "=", isWritten };
    });
  }
}

const usesAxis = (words: Words, axis: number) =>
  new RegExp(`get_(global|local|group)_id\\(${axis}u?\\)|(threadIdx|blockIdx)\\.${"xyz"[axis]}`).test(words.join(""));

/** The sizes that an index is multiplied by, innermost last, after the bound of what the outermost multiplies. */
function shapeFrom(index: Words, sizes: readonly string[], bounds: Body["bounds"]): (string | undefined)[] {
  const partner = (at: number) => (index[at - 1] === "*" ? index[at - 2] : index[at + 1] === "*" ? index[at + 2] : "");
  const strides = [...index.keys()].filter((at) => sizes.includes(index[at]) && partner(at));
  const outermost = strides.length > 0 ? partner(strides[0]) : index.find((word) => bounds.has(word));
  return [bounds.get(outermost ?? ""), ...strides.slice(0, 2).map((at) => index[at])];
}

/** A tile in shared memory whose sides are macros usually has a thread for each element. */
function tileBlock(text: string, dimensions: number, macros: ReadonlyMap<string, string>): string | undefined {
  const [, sides = ""] = /(?:__shared__|\b(?:__)?local)\s[\w\s]+((?:\[[^\]]*\]\s*)+)[;,]/.exec(text) ?? [];
  const names = [...sides.matchAll(/\[\s*(\w+)/g)].map(([, name]) => name);
  return names.length === dimensions && names.every((name) => macros.has(name))
    ? names.reverse().join(", ")
    : undefined;
}

/** `text` is the kernel's source before macros were expanded, and `names` has what a form's expressions may use. */
export function guessForm(
  { body: words, requiredBlock }: KernelDeclaration,
  parameters: readonly Parameter[],
  text: string,
  names: ReadonlyMap<string, string>,
): KernelForm {
  const integers = parameters.flatMap((it) =>
    it.kind === "scalar" && isInteger(it.value.element) && it.value.lanes === 1 ? it.name : [],
  );
  const body = new Body(words, integers);
  const dimensions = Math.max(1, [0, 1, 2].findLastIndex((axis) => usesAxis(words, axis)) + 1);
  const guarded = [0, 1, 2].map((axis) => body.bounds.get(body.placeAlong(axis) ?? ""));
  const isStride = (name: string) =>
    [...body.bounds.values()].includes(name) && words.some((word, at) => word === name && words[at - 1] === "*");
  const sizes = integers.filter((name) => sizeName.test(name) || guarded.includes(name) || isStride(name));
  const shapeOf = (array: string) =>
    body
      .uses(array)
      .map(({ index }) => shapeFrom(index, sizes, body.bounds))
      .reduce(
        (best, shape) => (shape.length > best.length || (shape.length === best.length && !best[0]) ? shape : best),
        [undefined],
      );

  // All sizes are equal, so that a wrong guess at which one belongs where does no harm.
  const rank = Math.max(
    dimensions,
    ...parameters.map(({ name, kind }) => (kind === "array" ? shapeOf(name).length : 1)),
  );
  const loops = words.flatMap((word, at) => (word === "for" ? [inside(words, at + 1)] : []));
  const isQuadratic = loops.some(
    (loop) => loop.some((word) => sizes.includes(word)) && !/gridDim|get_global_size/.test(loop.join()),
  );
  const size = `${words.includes("printf") ? 32 : [isQuadratic ? 2 ** 14 : 2 ** 20, 512, 64][rank - 1]}`;
  const threads = guarded.slice(0, dimensions).map((bound, axis) => bound ?? sizes.at(axis) ?? sizes.at(-1) ?? size);
  const inBlock = ["block.x", "block.y", "block.z"].slice(0, dimensions).join(" * ");

  function arrayForm({ name, value, isConstant }: Parameter & { kind: "array" }): ArrayForm {
    const [shape, uses] = [shapeOf(name), body.uses(name)];
    const isWritten = !isConstant && uses.some((use) => use.isWritten);
    const use = !isWritten ? "input" : uses.some(({ isRead }) => isRead) ? "both" : "output";
    const sides =
      shape.length < dimensions
        ? threads.toReversed()
        : [shape[0] ?? threads[shape.length - 1] ?? threads[0], ...shape.slice(1)];
    const data = use === "output" ? "" : isFloat(value.element) || value.element === "bool" ? "0..1" : "0..63";
    return { use, shape: sides.join(", "), data };
  }

  const argumentOf = (it: Parameter): (readonly [string, string | ArrayForm])[] => {
    if (it.kind === "array") return [[it.name, arrayForm(it)]];
    if (it.kind === "local") return [[it.name, inBlock]];
    if (it.kind !== "scalar") return [];
    const one = sizes.includes(it.name) ? size : isFloat(it.value.element) ? "0.5" : "1";
    return [[it.name, Array(it.value.lanes).fill(one).join(", ")]];
  };
  return {
    threads: threads.join(", "),
    block: requiredBlock ?? tileBlock(text, dimensions, names) ?? blocks[dimensions - 1],
    shared: words.join(" ").includes("extern __shared__") ? `8 * ${inBlock}` : "",
    arguments: Object.fromEntries(parameters.flatMap(argumentOf)),
  };
}
