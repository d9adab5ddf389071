import assert from "node:assert/strict";
import { test } from "node:test";
import { ProgramError } from "../../compiler/syntax/diagnostics.ts";
import { compiled } from "./compile.ts";
import { excessivePrograms, generatedPrograms } from "./generated-programs.ts";

for (const [name, [program, message]] of Object.entries(excessivePrograms)) {
  test(`refuses ${name}`, () => {
    const isClear = (error) => message.test(error.message) || /too deeply for the compiler's stack/.test(error.message);
    assert.throws(
      () => compiled(program),
      (error) => error instanceof ProgramError && isClear(error),
    );
  });
}

for (const [name, generate] of Object.entries(generatedPrograms)) {
  test(`code grows no faster than a program of ${name}`, () => {
    const [small, large] = [100, 300].map((lines) => JSON.stringify(compiled(generate(lines), "c")).length);
    assert.ok(large > small && large < 5 * small, `${small} and ${large} characters`);
  });
}
