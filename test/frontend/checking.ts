import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { CheckCache, checkProgram } from "../../compiler/check.ts";
import { preludeFolder } from "../../compiler/driver/folders.ts";
import { formatDiagnostic, isError } from "../../compiler/syntax/diagnostics.ts";
import { showType } from "../../compiler/types/show.ts";

const shared = new CheckCache();

export const readPrelude = (path) => readFileSync(join(preludeFolder, basename(path)), "utf8");

export function check(text, others = {}, cache = shared) {
  const files = { "main.fut": text, ...others };
  return checkProgram("main.fut", (path) => (path.startsWith("/prelude/") ? readPrelude(path) : files[path]), cache);
}

export const errorsIn = (text, others) => check(text, others).diagnostics.filter(isError);

export function accepted(text, others) {
  const program = check(text, others);
  assert.equal(program.diagnostics.filter(isError).map(formatDiagnostic).join("\n"), "");
  return program;
}

/** One test for each program, whose last definition must have the given type. */
export function infers(cases) {
  for (const [text, type] of cases) {
    test(`infers ${text}`, () => {
      const shown = showType(accepted(text).files.at(-1).definitions.at(-1).type);
      assert.equal(shown.replace(/k[₀-₉]+/g, "k"), type);
    });
  }
}

/** One test for each program, which must have one error, with the given words in it. */
export function rejects(cases) {
  for (const [text, words] of cases) {
    test(`rejects ${text}`, () => {
      const errors = errorsIn(text).map(formatDiagnostic);
      assert.equal(errors.length, 1, errors.join("\n"));
      assert.ok(errors[0].includes(words), errors[0]);
    });
  }
}
