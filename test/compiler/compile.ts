import assert from "node:assert/strict";
import { compileProgram } from "../../compiler/compile.ts";
import { verify } from "../../compiler/core/verify.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { isError } from "../../compiler/syntax/diagnostics.ts";

/** Compiles a text, with the IR verified after each pass. */
export function compiled(text, backend = "cuda", switches = undefined) {
  const checked = checkFile("test.fut", { "test.fut": text });
  assert.deepEqual(checked.diagnostics.filter(isError), []);
  return compileProgram(checked, backend, (pass, program) => verify(program, pass.stage), switches);
}
