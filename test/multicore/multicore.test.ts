import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { buildExecutable } from "../../compiler/driver/build.ts";

const folder = mkdtempSync(join(tmpdir(), "kenaz-test-"));
after(() => rmSync(folder, { recursive: true }));

async function build(backend, name, flags) {
  const output = join(folder, name);
  process.env.CFLAGS = flags;
  const { map } = await buildExecutable({ path: join(import.meta.dirname, "shapes.fut"), backend, output });
  const run = (entry, input, ...options) => {
    const { status, stdout, stderr } = spawnSync(output, ["-e", entry, ...options], {
      input,
      encoding: "utf8",
      maxBuffer: 2 ** 26,
    });
    return { status, stdout, stderr };
  };
  return { map, run };
}

const c = await build("c", "c", "-O1");
const multicore = await build("multicore", "multicore", "-O1");
const tinyChunks = (threads) => [`--num-threads=${threads}`, "--chunk-work=1"];

const special = ["rounded", "out_of_bounds", "failing_operator", "too_large"];
const exact = c.map.entryPoints.map(({ name }) => name).filter((name) => !special.includes(name));

for (const entry of exact) {
  test(`${entry} gives the C back end's result, however it is cut`, () => {
    for (const input of ["0 5", "5 0", "1 300", "3 70", "67 9"]) {
      const expected = c.run(entry, input);
      assert.equal(expected.status, 0, expected.stderr);
      for (const options of [[], tinyChunks(3), tinyChunks(8)])
        assert.deepEqual(multicore.run(entry, input, ...options), expected, `${input} ${options.join(" ")}`);
    }
  });
}

test("rounding depends on the number of threads, and not on timing", () => {
  const sum = (threads) => multicore.run("rounded", "1000 1000", `--num-threads=${threads}`).stdout;
  assert.equal(new Set(Array.from({ length: 8 }, () => sum(4))).size, 1);
  assert.ok(new Set([1, 2, 3, 5, 7].map(sum)).size > 1);
});

test("the failure reported is the one that a single thread meets", () => {
  for (const [entry, input] of [
    ["out_of_bounds", "200 7"],
    ["out_of_bounds", "3 500"],
    ["failing_operator", "20 20"],
  ]) {
    const expected = c.run(entry, input);
    assert.equal(expected.status, 1);
    for (const threads of [2, 5, 8]) assert.deepEqual(multicore.run(entry, input, ...tinyChunks(threads)), expected);
  }
});

test("running out of memory in several threads is reported once", () => {
  const { status, stderr } = multicore.run("too_large", "64 1000000000000000", ...tinyChunks(4));
  assert.equal(status, 1);
  assert.match(stderr, /^Error: Out of memory[^\n]*\n$/);
});

test("every thread has a deep stack", () => {
  assert.deepEqual(multicore.run("deep", "8 600000", "--num-threads=4"), c.run("deep", "8 600000"));
});

test("a kernel is counted once, whatever its passes and inner sweeps", () => {
  const launches = ({ stderr }) => stderr.match(/^Ran kernel \S+/gm);
  for (const entry of ["row_totals", "scanned", "counts"]) {
    const expected = launches(c.run(entry, "3 70", "-D"));
    assert.ok(expected.length > 0);
    assert.deepEqual(launches(multicore.run(entry, "3 70", "-D", ...tinyChunks(4))), expected);
  }
});

test("the threads are the usable cores, unless the option says otherwise", () => {
  const threads = (...options) =>
    JSON.parse(multicore.run("rows", "", "--list-devices=json", ...options).stdout).computeUnits;
  assert.ok(threads() >= 1 && threads() <= availableParallelism() + 1);
  assert.equal(threads("--num-threads", "5"), 5);
  assert.equal(threads("--num-threads=-1"), threads());
  for (const count of ["two", "100000"])
    assert.match(multicore.run("rows", "1 1", `--num-threads=${count}`).stderr, /^Error: The number of threads/);
});

test("ThreadSanitizer finds no race", async (t) => {
  const probe = join(folder, "probe");
  spawnSync("cc", ["-fsanitize=thread", "-xc", "-", "-o", probe], { input: "int main(void) { return 0; }" });
  if (spawnSync(probe).status !== 0) return t.skip("ThreadSanitizer does not work here");
  process.env.TSAN_OPTIONS = "atexit_sleep_ms=0";
  const { run } = await build("multicore", "sanitised", "-O1 -fsanitize=thread");
  for (const entry of [...exact, "out_of_bounds", "failing_operator"])
    for (const input of ["3 70", "67 9"]) assert.deepEqual(run(entry, input, ...tinyChunks(4)), c.run(entry, input));
});
