/** Damaged programs get diagnostics, never a crash; and those that are still well typed compile. */
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { checkFile } from "../../compiler/driver/sources.ts";
import { compileVerified } from "../../compiler/driver/test-runners.ts";
import { formatDiagnostic, isError, ProgramError } from "../../compiler/syntax/diagnostics.ts";
import { parseTests } from "../../compiler/testing/test-blocks.ts";
import { mutationsOf } from "./mutations.ts";
import { rounds } from "./settings.ts";

const root = join(import.meta.dirname, "../..");
const folders =
  process.env.KENAZ_FUZZ_SOURCES?.split(",") ?? ["examples", "test/programs"].map((name) => join(root, name));
const texts = folders
  .flatMap((folder) => globSync(join(folder, "**/*.fut")).sort())
  .map((path) => readFileSync(path, "utf8"));

/** Short runs of declarations, so that a round is quick and most edits land in code that is checked. */
const excerptsOf = (text) => (text.length < 2000 ? [text] : text.split(/\n\n(?=-- )/));
const tokensOf = (text) => text.match(/(?:[\w']+|[-+*/<>=!&|:.]+|\S)\s*/g) ?? [];
const programs = texts.flatMap((text) => excerptsOf(text)).map((text) => tokensOf(text.replace(/--.*\n?/g, "")));

const strangers = fc.oneof(
  fc.constantFrom(
    ...tokensOf(`let in loop for while do if then else match case def entry module type open import local with val
    include assert ( ) [ ] { } \\ -> = : :> , . ... ..< ? ~ ^ * - ! | _ ' " \` # #[ #a ??? -- 0 1 -1 1e999 0x 256u8 9223372036854775807
    1.5 true i32 i64 f32 bool n xs map iota copy zip flatten transpose filter `),
  ),
  fc.string({ unit: "binary", maxLength: 2 }),
);

test("damaged programs are refused with a place and a reason, or else compile", async (context) => {
  const counts = { refused: 0, compiled: 0 };
  const property = fc.property(mutationsOf(programs, strangers), fc.constantFrom("c", "cuda"), (text, backend) => {
    const checked = checkFile("damaged.fut", { "damaged.fut": text });
    for (const diagnostic of checked.diagnostics) {
      assert.match(formatDiagnostic(diagnostic), /^(error|warning): .+\n {2}┌ .+\.fut:\d+:\d+/s);
    }
    if (checked.diagnostics.some(isError)) return void counts.refused++;
    try {
      compileVerified(checked, backend);
      counts.compiled++;
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
    }
  });
  for (const seed of rounds(0.9)) await fc.assert(property, { seed, numRuns: 300 });
  context.diagnostic(JSON.stringify(counts));
  assert.ok(counts.refused > 0 && counts.compiled > 0);
});

test("damaged test blocks give problems on lines that exist", async () => {
  const blocks = texts.flatMap((text) => text.match(/^-- ==\n(--.*\n)+/gm) ?? []).map(tokensOf);
  const property = fc.property(mutationsOf(blocks, strangers), (text) => {
    for (const { line } of parseTests(text).problems) assert.ok(line >= 1 && line <= text.split("\n").length + 1);
  });
  for (const seed of rounds(0.1)) await fc.assert(property, { seed, numRuns: 300 });
});
