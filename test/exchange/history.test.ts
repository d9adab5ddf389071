import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { commitOf } from "../../profiles/history/commit.ts";
import { historyOf } from "../../profiles/history/history.ts";
import { relabel } from "../../profiles/history/labels.ts";
import { findSteps } from "../../profiles/history/steps.ts";
import { addHistory, noise } from "./histories.ts";
import { newPath, newStore } from "./stores.ts";

const stepsIn = (times, versionAt = (_) => "") =>
  findSteps(times.map((us, at) => ({ us, version: versionAt(at) }))).map(({ at }) => at);

function noisy(count, level, size, seed) {
  const next = noise(seed);
  return Array.from({ length: count }, () => level * (1 + (size * (next() + next() + next())) / 1.7));
}

test("noise alone makes no step, however loud", () => {
  for (const size of [0.01, 0.05, 0.2]) assert.deepEqual(stepsIn(noisy(2000, 100, size, 7)), []);
});

test("a lasting change is a step where it begins, and a busy moment is none", () => {
  const times = [...noisy(30, 100, 0.02, 1), ...noisy(30, 115, 0.02, 2)];
  times[10] = times[11] = times[45] = times[59] = 300;
  assert.deepEqual(stepsIn(times), [30]);
});

test("one run is enough for a step where the version changes", () => {
  assert.deepEqual(stepsIn([100, 101, 50, 51, 100], String), [2, 4]);
  assert.deepEqual(stepsIn([100, 101, 50, 51, 100]), []);
  assert.deepEqual(stepsIn([0, 1, 0, 1], String), [], "whole microseconds are too coarse to tell");
});

test("a history has the runs of the same work, and blames each step on its kernel", () => {
  const store = newStore();
  const versions = [
    { runs: 5, factor: 3 },
    { runs: 5, factor: 1 },
    { runs: 1, factor: 9, device: "Other" },
    { runs: 1, factor: 9, inputHash: "other" },
    { runs: 1, factor: 9, status: "crashed" },
  ];
  const { kernels } = addHistory(store, versions);
  relabel(store, 2, { isPinned: true });
  const history = historyOf(store, { run: 1, by: "run" });
  assert.deepEqual(
    history.points.map(({ run }) => run),
    [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
  );
  assert.deepEqual(
    history.steps.map(({ speedup, ...step }) => [speedup > 1.2, step]),
    [[true, { at: 5, before: 5, after: 6, causes: ["source"], kernel: kernels[0].name }]],
  );
  assert.equal(history.baseline.run, 2);
  assert.deepEqual(
    history.kernels.filter(({ steps }) => steps.length > 0).map(({ name }) => name),
    [kernels[0].name],
  );
  assert.equal(history.kernels.length, kernels.length);

  const commits = historyOf(store, { run: 1, by: "commit" });
  assert.deepEqual(
    commits.points.map(({ label, runCount }) => [label, runCount]),
    [
      ["cccccc0", 5],
      ["cccccc1", 5],
    ],
  );
  assert.equal(commits.steps.length, 1);
  assert.deepEqual(
    historyOf(store, { run: 1, by: "run", last: 2 }).points.map(({ run }) => run),
    [9, 10],
  );
});

test("compilers are compared on one source", () => {
  const store = newStore();
  const compiler = (toolchain, factor) => ({ runs: 2, factor, toolchain, compilerVersion: "1.0" });
  addHistory(store, [compiler("old", 3), compiler("new", 1), { runs: 1, factor: 5 }]);
  const { points, steps } = historyOf(store, { run: 1, by: "compiler" });
  assert.deepEqual(
    points.map(({ label }) => label),
    ["old 1.0", "new 1.0"],
  );
  assert.deepEqual(steps[0].causes, ["compiler"]);
  assert.equal(historyOf(store, { run: 1, by: "run" }).runCount, 2);
});

test("a long history is merged into fewer points, and its step stays on the exact run", () => {
  const store = newStore();
  addHistory(store, [
    { runs: 151, factor: 1 },
    { runs: 150, factor: 2 },
  ]);
  const { points, steps, runCount } = historyOf(store, { run: 1, by: "run" });
  assert.ok(points.length < 160);
  assert.deepEqual([runCount, points.reduce((sum, point) => sum + point.runCount, 0)], [301, 301]);
  assert.deepEqual(
    steps.map(({ at, after }) => [after, points[at].label]),
    [[152, "#152"]],
  );
});

test("a commit is marked if the sources are not as committed", async () => {
  const cwd = newPath();
  mkdirSync(cwd);
  const source = (text) => [{ path: join(cwd, "a b.fut"), text }];
  assert.equal(await commitOf(source("x")), undefined);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t", ...args], { cwd, stdio: "pipe" });
  writeFileSync(join(cwd, "a b.fut"), "\uFEFFdef main = 1\r\n");
  for (const args of [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "First"]]) git(...args);
  const hash = git("rev-parse", "HEAD").toString().trim();
  assert.equal(await commitOf(source("def main = 1\n")), hash);
  assert.equal(await commitOf(source("def main = 2\n")), `${hash}+`);
  assert.equal(await commitOf([{ path: join(cwd, "new.fut"), text: "def main = 1\n" }]), `${hash}+`);
});
