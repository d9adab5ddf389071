/** What would run wrongly is an error on its own line. In each program that is the line with `// here`. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { checkAmp } from "../../amp/build.ts";
import { sortFlags, splitArguments } from "../../amp/flags.ts";
import { temporaryFolder } from "../profiles/samples.ts";
import { writeFileSync } from "node:fs";

const folder = temporaryFolder();
process.env.XDG_CACHE_HOME = folder;
const path = join(folder, "program.cpp");
writeFileSync(path, "");

const program = (body, before = "") => `#include <amp.h>
using namespace concurrency;
${before}
void f(array_view<int> v, int n) {
${body}
}`;
const plain = (body, captures = "=") =>
  `parallel_for_each(v.extent, [${captures}](index<1> i) restrict(amp) { ${body}\n});`;
const tiled = (body) => `parallel_for_each(v.extent.tile<8>(), [=](tiled_index<8> t) restrict(amp) {\n${body}\n});`;
const check = (text) => checkAmp({ sources: [path], overlay: { [path]: text } });

const barrier = /not every thread of a tile is sure to reach this barrier/;
const divergent = program(tiled("if (t.local[0] < 4)\n  t.barrier.wait(); // here"));
const refused = {
  "a barrier under a test of the thread's index": [barrier, divergent],
  "a barrier after some threads have left": [
    barrier,
    program(tiled("if (v[t.global] < 0) return;\nt.barrier.wait(); // here")),
  ],
  "a barrier in a loop whose count varies by way of private memory": [
    barrier,
    program(
      tiled(
        "int counts[4] = {1, 2, 3, 4};\nif (t.local[0] > 2) counts[n] = 9;\nfor (int i = 0; i < counts[v[0]]; i++) wait(t.barrier);",
      ),
      "void wait(const tile_barrier &b) restrict(amp) { b.wait(); } // here",
    ),
  ],
  "a captured pointer": [
    /cannot capture `p`, which is a pointer/,
    program(`int *p = &n;\n${plain("v[i] = *p; // here")}`),
  ],
  "a view captured by reference": [/capture `v` by value/, program(plain("v[i] = 1; // here", "&"))],
  "elements that hold pointers": [
    /elements of `w` hold pointers/,
    program(`array_view<node> w(1);\n${plain("v[i] = *w[0].next; // here")}`, "struct node { int *next; };"),
  ],
  "a call to the host": [
    /restrict\(cpu\) function|no matching function/,
    program(plain("v[i] = g(); // here"), "int g();"),
  ],
  recursion: [
    /not recursive/,
    program(
      plain("v[i] = g(n); // here"),
      "int g(int n) restrict(amp) { return n < 2 ? n : g(n - 1) * g(n - 2) - 1; }",
    ),
  ],
  "tile_static with no tile": [
    /only the kernel of a tiled/,
    program(plain("tile_static int x[4]; x[n] = n; v[i] = x[v[0]]; // here")),
  ],
  "a type that C++ AMP lacks": [/cannot use `char`/, program(plain("char c = n; // here"))],
  "a mistake that a header finds": [/Two components need rank 2/, program("v(1, 2) = 0; // here")],
};

for (const [name, [message, text]] of Object.entries(refused))
  test(name, async () => {
    const [first] = await check(text);
    assert.match(first.message, message);
    assert.equal(first.range.line, text.split("\n").findIndex((line) => line.includes("// here")) + 1);
  });

test("barriers under what the whole tile agrees on are accepted", async () => {
  const body = `tile_static int rounds;
if (t.local[0] == 0) rounds = v[t.tile_origin];
t.barrier.wait();
for (int round = 0; round < rounds + t.tile[0]; round++) {
  if (round == n) break;
  t.barrier.wait();
  if (t.local[0] % 2) continue;
  for (int i = 0; i < t.global[0]; i++) v[t.global] += v.section(i, 1)[0];
}
if (n > 0) t.barrier.wait();`;
  assert.deepEqual(await check(program(tiled(body))), []);
});

test("CLAMP_NOTILECHECK turns the check off", async (context) => {
  process.env.CLAMP_NOTILECHECK = "1";
  context.after(() => delete process.env.CLAMP_NOTILECHECK);
  assert.deepEqual(await check(divergent), []);
});

test("an error's column is that of the source, whatever macros came before it", async () => {
  const text = program("", "#define GPU restrict(amp)\nint   g(int a) GPU { return a   + a + b; }");
  const [{ range }] = await check(text);
  assert.equal(text.split("\n")[range.line - 1].slice(range.column - 1), "b; }");
});

test("flags keep their values, and go to their steps", () => {
  const { files, flags } = splitArguments(["a.cpp", "-I", "b", "-DN=1", "-l", "m", "-std=c++17", "-g", "c.o"]);
  assert.deepEqual(files, ["a.cpp", "c.o"]);
  const { preprocessor, linker, language, host } = sortFlags(flags);
  assert.deepEqual(
    [preprocessor, linker, language.at(-1), host.at(-1)],
    [["-I", "b", "-DN=1"], ["-l", "m"], "-std=c++17", "-g"],
  );
});
