import assert from "node:assert/strict";
import { compileProgram } from "../../compiler/compile.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { isError } from "../../compiler/syntax/diagnostics.ts";
import { verifyPass } from "../../compiler/verify-pass.ts";

/** Compiles a text, with the IR verified after each pass. */
export function compiled(text, backend = "cuda", switches = undefined) {
  const checked = checkFile("test.fut", { "test.fut": text });
  assert.deepEqual(checked.diagnostics.filter(isError), []);
  return compileProgram(checked, backend, { observe: verifyPass, switches });
}
