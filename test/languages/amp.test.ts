import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compilerDiagnostics } from "../../profiles/languages/outline.ts";
import { linesBehind, run } from "./programs.ts";

const path = join(import.meta.dirname, "../../examples/languages/matmul.cpp");
const text = readFileSync(path, "utf8");
const lineOf = (words) => text.split("\n").findIndex((line) => line.includes(words)) + 1;

test("the C++ AMP example takes its settings, and its code and errors lead to its lines", async () => {
  const made = await run(path, { backend: "opencl", settings: { arguments: "6 < matmul.cpp", TILE: "4" } });
  const [{ blocks, threads, sources }] = made.kernels;
  assert.deepEqual([made.language, made.printed, blocks, threads], ["amp", "The diagonal is right.\n", 4, 16]);
  assert.equal(sources[0].line, lineOf("parallel_for_each"));
  assert.deepEqual(await linesBehind(made, "kernels", /^\s+kz_barrier\(/), [lineOf("wait()"), lineOf("wait()") + 2]);

  const [{ range }] = await compilerDiagnostics(path, { [path]: text.replace("at.barrier", "if (x) at.barrier") });
  assert.equal(range.line, lineOf("wait()"));
});
