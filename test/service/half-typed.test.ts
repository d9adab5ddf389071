import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CheckCache, checkProgram } from "../../compiler/check.ts";
import { check, questions as ask } from "../../compiler/service/service.ts";
import { formatDiagnostic } from "../../compiler/syntax/diagnostics.ts";
import { tokenize } from "../../compiler/syntax/lexer.ts";
import { main, projectOf } from "./project.ts";

const examples = globSync(process.env.KENAZ_TEST_SOURCES ?? join(import.meta.dirname, "../../examples/*.fut"));
const plain = new CheckCache();

/** Asks about the place of the damage. The diagnostics must be those of a check that reuses nothing of the file. */
function survive(text, offset, isThorough) {
  const { project } = projectOf(text);
  try {
    assert.deepEqual(
      check(project, main).diagnostics.map(formatDiagnostic),
      checkProgram(main, project.host.read, plain).diagnostics.map(formatDiagnostic),
    );
    for (const question of ["hover", "complete", "signatureHelp", "definition"]) ask[question](project, main, offset);
    ask.hints(project, main, 0, text.length);
    ask.outline(project, main);
    if (!isThorough) return;
    for (const question of ["actions", "references", "formatted"]) ask[question](project, main, offset);
    ask.folds(project, main);
    ask.rename(project, main, offset, "renamed");
  } catch (cause) {
    throw new Error(`at offset ${offset} of:\n${text}`, { cause });
  }
}

test("the service survives every prefix of the examples", () => {
  assert.ok(examples.length > 0);
  for (const path of examples) {
    const text = readFileSync(path, "utf8");
    for (let length = 0; length <= text.length; length++) survive(text.slice(0, length), length, length % 8 === 0);
  }
});

test("the service survives the deletion of any one token from the examples", () => {
  for (const path of examples) {
    const text = readFileSync(path, "utf8");
    for (const { start, end } of tokenize(text)) survive(text.slice(0, start) + text.slice(end), start, true);
  }
});
