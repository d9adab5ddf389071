import assert from "node:assert/strict";
import { test } from "node:test";
import { readCommandLine } from "../../profiles/trace/command-line.ts";
import { kernelNamer, shortName } from "../../profiles/trace/kernel-names.ts";

test("a kernel's name loses its result, namespaces and parameters, and stays its own", () => {
  assert.equal(
    shortName("void a::(anonymous namespace)::fill<4, std::array<char*, 1ul> >(int, b<int>)"),
    "fill<4, array<char*, 1ul>>",
  );
  assert.equal(shortName("plain"), "plain");
  assert.deepEqual(["f(int)", "f(float)", "n::f(int)"].map(kernelNamer()), ["f", "f #2", "f #3"]);
});

test("a command is read as a shell would, or refused if it needs one", () => {
  assert.deepEqual(readCommandLine(`N=a=b ./a\\ b "x | y" <'in put' -v`, "/f"), {
    ...{ program: "./a b", args: ["x | y", "-v"], cwd: "/f" },
    ...{ env: { N: "a=b" }, inputFile: "in put" },
  });
  assert.throws(() => readCommandLine("a | b", "/"), /"\|" needs a shell/);
  assert.throws(() => readCommandLine("a 'b", "/"), /not closed/);
  assert.throws(() => readCommandLine(" N=1 ", "/"), /Name a program/);
});
