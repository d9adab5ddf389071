/** The two readers of values, in TypeScript and in executables, accept the same input and take it to mean the same. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import * as fc from "fast-check";
import { buildExecutable } from "../../compiler/driver/build.ts";
import { byteSize, primitiveTypes } from "../../compiler/syntax/primitive-types.ts";
import { elementCount } from "../../compiler/testing/binary-values.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { encodeValues } from "../../compiler/testing/values.ts";
import { valueText } from "../../compiler/testing/write-values.ts";
import { mutationsOf } from "./mutations.ts";
import { rounds } from "./settings.ts";

const folder = mkdtempSync(join(tmpdir(), "kenaz-fuzz-"));
after(() => rmSync(folder, { recursive: true }));

const [path, output] = [join(folder, "echo.fut"), join(folder, "echo")];
const echo = (element, rank) => `entry ${element}_${rank} (x: ${"[]".repeat(rank)}${element}) = x\n`;
const source = primitiveTypes.flatMap((element) => [0, 1, 2].map((rank) => echo(element, rank))).join("");
await buildExecutable({ path, backend: "c", output, overlay: { [path]: source } });

const run = ({ element, shape }, input, ...flags) =>
  spawnSync(output, ["-e", `${element}_${shape.length}`, ...flags], { input });

const values = fc
  .record({ element: fc.constantFrom(...primitiveTypes), shape: fc.array(fc.nat(3), { maxLength: 2 }) })
  .chain(({ element, shape }) => {
    const length = elementCount(shape) * byteSize[element];
    const bytes = fc.uint8Array({ minLength: length, maxLength: length, max: element === "bool" ? 1 : 255 });
    return bytes.map((bytes) => ({ element, shape, bytes }));
  });

const strangers = fc.oneof(
  fc.constantFrom(
    ..."[](),.-+_ \n\r0189bexpf",
    "--",
    "0x",
    "0b",
    "e-40",
    "e39",
    "99999999999",
    "i8",
    "u64",
    "f16",
    "f32",
    ".inf",
    "empty",
    "true",
  ),
  fc.constantFrom("\xef\xbb\xbf", "\xc2\xa0", "\0", "\x02", "\x7f", "\xff"),
);

/** With or without suffixes, or binary; as a string of bytes. */
const spellingsOf = (value) => [
  valueText(value),
  valueText(value).replace(/(?<=\d)[iuf]\d+/g, ""),
  Buffer.from(encodeValues([value])).toString("latin1"),
];

function readAs({ element, shape }, input) {
  try {
    const [value, ...others] = readValues(input, { elements: [{ element }] });
    return value?.element === element && value.shape.length === shape.length && others.length === 0 ? value : undefined;
  } catch (error) {
    // Only executables can hold a dimension past 2^53, so the two are not compared on one.
    fc.pre(!/a size is too large/.test(error.message));
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

test("what either side prints, the other reads as the same value", async () => {
  const property = fc.property(values, (value) => {
    const text = valueText(value);
    assert.equal(valueText(readAs(value, run(value, encodeValues([value])).stdout)), text);
    assert.equal(valueText(readAs(value, run(value, text, "-b").stdout)), text);
  });
  for (const seed of rounds(0.3)) await fc.assert(property, { seed, numRuns: 100 });
});

test("damaged values are refused by both sides, or read alike", async (context) => {
  const counts = { refused: 0, read: 0 };
  const damaged = values.chain((value) => fc.tuple(fc.constant(value), mutationsOf(spellingsOf(value), strangers)));
  const property = fc.property(damaged, ([type, text]) => {
    const input = Buffer.from(text, "latin1");
    const [value, { status, stdout, stderr }] = [readAs(type, input), run(type, input, "-b")];
    assert.equal(status, value ? 0 : 1, `${JSON.stringify(text)}: ${stderr}`);
    if (value) assert.equal(valueText(readAs(type, stdout)), valueText(value));
    else assert.match(`${stderr}`, /^Error: (Bad input|Out of memory)/);
    counts[value ? "read" : "refused"]++;
  });
  for (const seed of rounds(0.7)) await fc.assert(property, { seed, numRuns: 400 });
  context.diagnostic(JSON.stringify(counts));
  assert.ok(counts.refused > 0 && counts.read > 0);
});

test("a type's name is not padded with zero bytes", () => {
  const { status, stderr } = run({ element: "u64", shape: [0] }, `b\x02\x01u64${"\0".repeat(9)}`);
  assert.equal(status, 1);
  assert.match(`${stderr}`, /header is damaged/);
});
