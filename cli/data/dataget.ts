/** `kenaz dataget`. */
import { readFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { checkFile } from "../../compiler/driver/sources.ts";
import { datasetName } from "../../compiler/testing/datasets.ts";
import { ValueReader } from "../../compiler/testing/read-values.ts";
import { parseTests, type TestCase } from "../../compiler/testing/test-blocks.ts";
import { binaryPieces } from "../../compiler/testing/values.ts";
import { RunError } from "../../profiles/failure.ts";
import { writePieces } from "../output.ts";
import { reading } from "../reading.ts";
import { openValues, valuesIn } from "./files.ts";

function findCase(path: string, wanted: string): TestCase {
  const { cases, problems } = parseTests(readFileSync(path, "utf8"));
  if (problems.length > 0) throw new RunError("input", `${path}:${problems[0].line}: ${problems[0].message}.`);
  const all = cases.map((test) => ({ test, name: datasetName(test, cases) }));
  const containing = all.filter(({ name }) => name.includes(wanted));
  // `#1` is no part of `#10`, nor `small` of `smaller`, if it is a name in full.
  const whole = containing.filter(({ name }) => name === wanted || name.startsWith(`${wanted} (`));
  const found = whole.length > 0 ? whole : containing;
  if (new Set(found.map(({ test }) => JSON.stringify(test.input))).size === 1) return found[0].test;
  const listed = (found.length > 0 ? found : all).map(({ name, test }) => `\n  ${name}, on line ${test.line}`).join("");
  if (found.length > 0) throw new RunError("input", `Several datasets of ${path} match "${wanted}":${listed}`);
  throw new RunError("input", `${path} has no dataset "${wanted}".${listed && ` It has:${listed}`}`);
}

async function readerFor(path: string, { input }: TestCase): Promise<ValueReader> {
  switch (input.kind) {
    case "script":
      throw new RunError("input", "A script makes that dataset. Evaluate it with: kenaz script -b");
    case "values":
      return new ValueReader(Buffer.from(input.text), { wraps: true });
    case "file":
      return openValues(isAbsolute(input.path) ? input.path : join(dirname(path), input.path), { wraps: true });
    case "random": {
      const { parseShapes, randomValues } = await import("../../compiler/testing/random-values.ts");
      const pieces = randomValues(
        reading(path, () => parseShapes(input.shapes)),
        1,
      );
      let rest: Uint8Array = new Uint8Array();
      return new ValueReader((into) => {
        if (rest.length === 0) rest = (pieces.next().value as Uint8Array | undefined) ?? rest;
        const part = rest.subarray(0, into.length);
        into.set(part);
        rest = rest.subarray(part.length);
        return part.length;
      });
    }
  }
}

export async function dataget(path: string, wanted: string): Promise<void> {
  const test = findCase(path, wanted);
  // As in `kenaz test`, numbers without a suffix take the entry point's types.
  const typeAt = (position: number) =>
    checkFile(path)
      .entryPoints.find(({ name }) => name === test.entries[0])
      ?.parameters.at(position)?.element;
  const values = valuesIn(`The input on line ${test.line}`, await readerFor(path, test), typeAt);
  await writePieces(
    (function* () {
      for (const value of values) yield* binaryPieces(value);
    })(),
  );
}
