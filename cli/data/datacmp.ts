/** `kenaz datacmp`. */
import { FileSpool } from "../../compiler/driver/data-files.ts";
import { typeText } from "../../compiler/testing/binary-values.ts";
import { differences } from "../../compiler/testing/compare-values.ts";
import type { StreamedValue } from "../../compiler/testing/values.ts";
import { inPieces, writePieces } from "../output.ts";
import { openValues, valuesIn } from "./files.ts";

type Values = Iterator<StreamedValue, undefined>;

function countRest(values: Values): number {
  let count = 0;
  while (!values.next().done) count++;
  return count;
}

function* discrepancies(actuals: Values, expecteds: Values): Generator<string> {
  const spool = new FileSpool();
  for (let position = 0; ; position++) {
    const [actual, expected] = [actuals.next().value, expecteds.next().value];
    if (!actual || !expected) {
      const [got, wanted] = [actual ? 1 + countRest(actuals) : 0, expected ? 1 + countRest(expecteds) : 0];
      if (got !== wanted) yield `Expected ${position + wanted} values, got ${position + got}`;
      return;
    }
    if (typeText(actual) !== typeText(expected)) {
      yield `Value #${position}: expected a value of type ${typeText(expected)}, got ${typeText(actual)}`;
      continue;
    }
    for (const difference of differences(actual, expected, spool)) {
      const { index, is, was } = difference.describe();
      yield `Value #${position}${index.length > 0 ? ` index [${index.join(",")}]` : ""}: expected ${was}, got ${is}`;
    }
  }
}

export async function datacmp(actual: string, expected: string): Promise<void> {
  const [got, wanted] = [valuesIn(actual, await openValues(actual)), valuesIn(expected, await openValues(expected))];
  for (const piece of inPieces(discrepancies(got, wanted))) {
    process.exitCode = 2;
    await writePieces([piece]);
    if (process.stdout.errored) return;
  }
}
