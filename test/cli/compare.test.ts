import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { quote } from "shlex";
import { openStore } from "../../profiles/store.ts";
import { sampleRecording } from "../profiles/samples.ts";
import { command, environment, file, folder, kenaz } from "./kenaz.ts";

function json(args, options) {
  const { status, stdout, stderr } = kenaz([...args, "--json"], options);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

function stored(us, fields) {
  const store = openStore(environment.KENAZ_STORE);
  const processes = [0.999, 1, 1.001].map((factor) => ({ fastestUs: factor * us, crowding: 1 }));
  const id = store.add(sampleRecording({ medianUs: us, processes, ...fields }));
  store.close();
  return `${id}`;
}

test("--fail-above fails only a regression that is significant and large enough", () => {
  const [base, slower, noisy] = [stored(1000), stored(1100), stored(1100, { processes: undefined, spread: 0.2 })];
  const statusOf = (before, after, limit) => kenaz(["compare", before, after, "--fail-above", limit]).status;
  assert.deepEqual(
    [
      statusOf(base, slower, "5%"),
      statusOf(base, slower, "15%"),
      statusOf(slower, base, "5%"),
      statusOf(base, noisy, "5"),
    ],
    [1, 0, 0, 0],
  );
  assert.match(kenaz(["compare", base, slower, "--fail-above", "much"]).stderr, /must be a percentage/);
});

test("a run file from another store can be the baseline", () => {
  kenaz(["export", stored(1000), "-o", "base.kenaz"]);
  const latest = stored(500);
  kenaz(["export", latest, "-o", "new.kenaz"]);
  const env = { KENAZ_STORE: join(folder, "other.db") };
  kenaz(["import", "new.kenaz"], { env });
  assert.equal(json(["compare", "base.kenaz"], { env }).verdict, "faster");
});

test("kernels in different languages are paired, as a guess", () => {
  const saved = (name) => join(import.meta.dirname, `../../examples/languages/saved/${name}-cuda.kenaz`);
  const env = { KENAZ_STORE: join(folder, "languages.db") };
  const { kernels } = json(["compare", saved("fut"), saved("cu")], { env });
  assert.deepEqual(
    kernels.map(({ before, after, isGuess }) => [before.length, after, isGuess]),
    [[1, ["matmul"], true]],
  );
});

test("Markdown keeps names as text", () => {
  const { stdout } = kenaz([
    "compare",
    stored(1000),
    stored(500, { inputHash: "x", inputLabel: "<b>|*a* @bob" }),
    "--markdown",
  ]);
  assert.match(stdout, /^\*\*`#\d+` against `#\d+`: 2.00× faster/);
  assert.ok(stdout.includes("The inputs differ: 1 and \\<b\\>\\|\\*a\\* `@bob`."));
  assert.ok(stdout.includes("| Total time | 1.00 ms | 500 µs | −50% |"));
});

const program = file("sum of sines.fut", "def main (xs: []f32) =\n  let ys = map f32.sin xs\n  in f32.sum ys\n");
const profile = (...args) => json(["profile", program, "--backend", "c", "--runs", "2", ...args]);

test("another build of Kenaz, with a pass switched off, is compared kernel by kernel", () => {
  assert.equal(kenaz(["toolchain", "add", "unfused", command, "--without=fuse"]).status, 0);
  const [before, after] = [profile("--toolchain", "unfused"), profile()];
  const { speedup, kernels, diffs } = json(["compare", `${before.id}`, `${after.id}`, "--diff", "ir"]);
  assert.equal(before.toolchain, "unfused");
  assert.equal(speedup.toPrecision(9), (before.medianUs / after.medianUs).toPrecision(9));
  assert.deepEqual(
    kernels.map((it) => [it.before.toSorted(), it.after, it.change]),
    [[["main_map_L2", "main_reduce_L3"], ["main_reduce_L3"], "fused"]],
  );
  assert.notEqual(diffs[0].before, diffs[0].after);
  assert.match(
    kenaz(["compare", `${before.id}`, `${after.id}`, "--diff", "source"]).stdout,
    /sum of sines.fut: no difference/,
  );
});

test("releases on PATH are found, and what is no compiler is refused", () => {
  chmodSync(join(folder, file("bin/futhark-9.9", "#!/bin/sh\necho Futhark 9.9.1.\n")), 0o755);
  const listed = json(["toolchain", "list"], { env: { PATH: join(folder, "bin") + delimiter + process.env.PATH } });
  assert.equal(listed.find(({ name }) => name === "futhark-9.9").version, "Futhark 9.9.1");
  assert.match(kenaz(["toolchain", "add", "list", "ls"]).stderr, /ls is not a compiler that Kenaz knows/);
  assert.match(kenaz(["toolchain", "add", "kenaz", quote(command)]).stderr, /is this compiler's/);
  assert.match(kenaz(["profile", program, "--toolchain", "list"]).stderr, /There is no toolchain "list"/);
});

test("a matrix goes on past a compiler that fails, and tries it again when resumed", () => {
  kenaz(["toolchain", "add", "trial", "kenaz --without=nonsense"]);
  const first = kenaz(["matrix", program, "--backend", "c", "--toolchain", "kenaz,trial", "--runs", "1"]);
  assert.equal(first.status, 1);
  assert.match(first.stdout, /#\d+ [\d.]+ .s +failed[^]*trial could not build the program[^]*nonsense/);
  kenaz(["toolchain", "add", "trial", "kenaz"]);
  assert.deepEqual(
    json(["matrix", "--resume"]).cells[0].map(({ run }) => run.toolchain),
    ["kenaz", "trial"],
  );
  assert.equal(kenaz(["toolchain", "remove", "trial"]).status, 0);
  assert.ok(!json(["toolchain"]).some(({ name }) => name === "trial"));
});

const releases = process.env.KENAZ_TEST_FUTHARK;

test(
  "the reference compiler gives the same result on the C back end, and its failures are explained",
  { skip: !releases },
  () => {
    kenaz(["toolchain", "add", "reference", join(releases, "futhark")]);
    const picks = file("picks.fut", "\uFEFFdef main (xs: []i32) (i: i64) = (xs[i], scan (+) 0 xs)");
    const args = (values, toolchain) => [
      "profile",
      picks,
      "--backend",
      "c",
      "--runs",
      "3",
      "--values",
      values,
      "--toolchain",
      toolchain,
    ];
    const [ours, theirs] = ["kenaz", "reference"].map((toolchain) => json(args("[1, 2, 3] 1", toolchain)));
    assert.deepEqual([theirs.resultHash, theirs.device, theirs.samplesUs.length], [ours.resultHash, ours.device, 3]);
    assert.ok(theirs.peakBytes >= 24);
    assert.match(kenaz(args("[1, 2, 3] 7", "reference")).stderr, /Index \[7\] out of bounds/);
  },
);
