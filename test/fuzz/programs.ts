/** Random entry points, and programs of them whose test blocks expect what the interpreter computes. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { checkFile } from "../../compiler/driver/sources.ts";
import { interpretedRunner } from "../../compiler/driver/test-runners.ts";
import { isError, requireNoErrors } from "../../compiler/syntax/diagnostics.ts";
import { parseShapes, randomValues } from "../../compiler/testing/random-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { encodeValues } from "../../compiler/testing/values.ts";
import { block, Scope } from "./expressions.ts";
import { array, code, costOf, i64, size, smallerTerms, term, textOf } from "./terms.ts";

const sizeNames = ["n", "m", "k"];
const small = [0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 7];
const awkward = [1, 2, 3, 8, 17, 31, 32, 33, 64, 100, 255, 256, 257, 1023, 1025, 5000, 20011];
const mostCost = 100_000;
const mostCostUnderOclgrind = 5_000;

const isExternal = (type) => type.kind !== "pair" && (!type.row || isExternal(type.row));

function generateEntry(random) {
  let s = new Scope(random, random.nextInt(2, 5));
  s.sizes = sizeNames.map((name) => size(name, (sizes) => sizes[name]));
  for (const name of sizeNames) s = s.bind(name, i64);
  const ranks = [0, 1, 2, s.pick([1, 2, 3])];
  const types = ranks.map((rank) =>
    Array.from({ length: rank }, () => s.pick(s.sizes)).reduce((row, length) => array(length, row), s.someInteger()),
  );
  for (const type of types) s = s.bind(s.name("a"), type);

  const results = (scope) => {
    const last = scope.variables
      .slice(s.variables.length)
      .filter(({ type }) => isExternal(type))
      .slice(-2);
    const wanted = Array.from({ length: 1 + s.below(2) }, () => scope.someType());
    const computed = wanted.map((type) =>
      scope.seen(isExternal(type) ? type : array(s.pick(s.sizes), s.someInteger())),
    );
    const all = [...computed, ...last.map(({ name, type }) => term(type, [name]))];
    return code`(${all.flatMap((result) => [result, ",\n    "]).slice(0, -1)})`;
  };
  const body = term(undefined, block(s, s.below(4), results));

  const cases = [small, small, awkward, awkward].map((choices) => {
    const sizes = Object.fromEntries(sizeNames.map((name) => [name, s.pick(choices)]));
    const inputs = term(undefined, [body, ...types.map((type) => term(type, []))]);
    for (
      let shrunk;
      costOf(inputs, sizes) > mostCost && (shrunk = s.pick(sizeNames.filter((name) => sizes[name] > 1)));
    ) {
      sizes[shrunk] = Math.ceil(sizes[shrunk] / 3);
    }
    return { sizes, bounds: s.pick(["", ":0..9"]), isLarge: costOf(inputs, sizes) > mostCostUnderOclgrind };
  });
  return { parameters: s.variables, body, cases };
}

function smallerEntries(entry) {
  const { body, cases } = entry;
  if (cases.length > 1) return cases.map((one) => ({ ...entry, cases: [one] }));
  const [{ sizes, ...rest }] = cases;
  const halved = sizeNames.filter((name) => sizes[name] > 1).map((name) => ({ ...sizes, [name]: sizes[name] >> 1 }));
  return [
    ...smallerTerms(body).map((smaller) => ({ ...entry, body: smaller })),
    ...halved.map((sizes) => ({ ...entry, cases: [{ ...rest, sizes }] })),
  ];
}

class EntryArbitrary extends fc.Arbitrary {
  generate = (random) => new fc.Value(generateEntry(random), undefined);
  canShrinkWithoutContext = () => true;
  shrink = (entry) =>
    smallerEntries(entry)
      .values()
      .filter((smaller) => !checkText(entryText(smaller, "main")).diagnostics.some(isError))
      .map((smaller) => new fc.Value(smaller, undefined));
}

export const entries = new EntryArbitrary();

const checkText = (text) => checkFile("generated.fut", { "generated.fut": text });

export function entryText({ parameters, body }, name) {
  const head = parameters.map(({ name, type }) => `(${name}: ${type.text})`).join(" ");
  return `entry ${name} ${head} =\n  ${textOf(body).replaceAll("let () = () in", "in").replaceAll("(in ", "(")}\n`;
}

function inputOf({ parameters }, { sizes, bounds }) {
  const shapeOf = (type) => type.text.replace(/\[(\w)\]/g, (_, name) => `[${sizes[name]}]`) + bounds;
  return parameters.map(({ name, type }) => (name in sizes ? `${sizes[name]}i64` : shapeOf(type))).join(" ");
}

/** Writes `NAME.fut`, whose entry points are `e0`, `e1` and so on, and their results in `NAME/`. Gives its path. */
export async function writeProgram(folder, name, list) {
  mkdirSync(join(folder, name), { recursive: true });
  const texts = list.map((entry, at) => entryText(entry, `e${at}`));
  const checked = checkText(texts.join("\n"));
  requireNoErrors(checked.diagnostics);
  const interpret = interpretedRunner(checked);
  const lines = [];
  for (const [at, entry] of list.entries()) {
    lines.push("-- ==", `-- entry: e${at}`);
    for (const [number, one] of entry.cases.entries()) {
      const shapes = inputOf(entry, one);
      const result = await interpret(`e${at}`, readValues(Buffer.concat([...randomValues(parseShapes(shapes), 1)])));
      const output = `${name}/e${at}-${number}.out`;
      if (result.values) writeFileSync(join(folder, output), encodeValues(result.values));
      // Of several failures, any may be the one that is reported.
      const expected = result.values ? `output @ ${output}` : "error: out of bounds|division by zero";
      lines.push(`-- ${one.isLarge ? "no_oclgrind " : ""}random input { ${shapes} } ${expected}`);
    }
    lines.push(texts[at]);
  }
  const path = join(folder, `${name}.fut`);
  writeFileSync(path, lines.join("\n"));
  return path;
}
