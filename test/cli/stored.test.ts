/** The commands on stored runs, and tuning. */
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openStore } from "../../profiles/store.ts";
import { addHistory } from "../exchange/histories.ts";
import { environment, file, folder, kenaz } from "./kenaz.ts";

function succeed(args, options = {}) {
  const { status, stdout, stderr } = kenaz(args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}
const json = (args, options = {}) => JSON.parse(succeed([...args, "--json"], options));
const read = (name) => readFileSync(join(folder, name), "utf8");

const { kernels } = addHistory(openStore(environment.KENAZ_STORE), [
  { runs: 3, factor: 3 },
  { runs: 3, factor: 1 },
]);

test("runs are named, tagged, pinned, found, deleted and restored", () => {
  succeed(["name", "2", "first try"]);
  succeed(["tag", "first try", "slow", "v1"]);
  assert.match(succeed(["pin", "slow"]), /first try \(baseline\) \[slow\] \[v1\]/);
  assert.match(
    succeed(["history"]),
    new RegExp(`#2 .*\\(baseline\\)[^]*#4 .*× faster: new source; most in ${kernels[0].name}`),
  );
  succeed(["delete", "latest", "--search", "tag:v1"]);
  assert.deepEqual(
    json(["runs"]).map(({ id }) => id),
    [5, 4, 3, 1],
  );
  succeed(["restore"]);
  assert.deepEqual(json(["sql", "SELECT count(*) AS n, max(name) AS name FROM runs WHERE id > ?", "1"]), [
    { n: 5, name: "first try" },
  ]);
});

test("a run goes to another store, and a bad file does not stop a good one", () => {
  const env = { KENAZ_STORE: join(folder, "other.db") };
  succeed(["export", "2", "--format", "kenaz", "-o", "my run.kenaz"]);
  const { status, stdout, stderr } = kenaz(["import", file("bad.json", "{"), "my run.kenaz"], { env });
  assert.deepEqual([status, /Cannot import bad\.json/.test(stderr), /#1 .*first try/.test(stdout)], [1, true, true]);
  const [here, there] = [
    succeed(["export", "2", "--format=csv"]),
    succeed(["export", "1", "--table=kernels"], { env }),
  ];
  assert.equal(there, here);
  succeed(["export", "latest", "--against", "baseline", "-o", "change.html"]);
  assert.match(read("change.html"), /Waterfall/);
});

/** Stands for another compiler's executable: it is fast with a low threshold `fast`, and wrong with a low `wrong`. */
const executable = `#!/bin/sh
case "$*" in --print-params) printf 'fast (threshold())\\nwrong (threshold())\\nmine (user)\\n'; exit;; esac
us=900 result=1
case "$* " in *"fast=1 "* | *"fast=16 "*) us=300;; esac
case "$* " in *"wrong=1 "*) us=10 result=2;; esac
case "$* " in *"mine=7 "*"--marker "* | *"--marker "*"mine=7 "*) ;; *) exit 1;; esac
while [ "$1" != -t ]; do shift; done
echo $us > "$2"; echo $result`;

test("autotune takes Futhark's flags, checks results, and keeps the file's other lines", () => {
  chmodSync(join(folder, file("tuned", executable)), 0o755);
  file("tuned.fut", "def main (x: i32) = x");
  file("tuned.fut.mine", "mine=7\nfast=999\nelsewhere=3\n");
  file("cases", '==\n"one" input { 1 }\nnotune input { 2 }\n');
  const flags = [
    "--backend=opencl",
    "--skip-compilation",
    "--spec-file=cases",
    "--tuning=.mine",
    "--pass-option=--marker",
  ];
  const { status, stdout, stderr } = kenaz([
    "autotune",
    "tuned.fut",
    ...flags,
    "--runs=2",
    "--timeout=-1",
    "-vv",
    "--json",
  ]);
  assert.equal(status, 0, stderr);
  assert.deepEqual(JSON.parse(stdout).inputs, [{ entry: "main", label: "one", defaultUs: 900, tunedUs: 300 }]);
  assert.match(stderr, /wrong=1: The result changes: the result is 2i32, and not 1i32/);
  assert.equal(read("tuned.fut.mine"), "elsewhere=3\nfast=1\nmine=7\n");
});

test("later runs use the tuning file, unless told not to", () => {
  file("set.fut", "def main (x: i64) = x + #[param(step)] 1");
  file("set.fut.tuning", "step=41\nanother_compilers=2\n");
  const profile = (...flags) => json(["profile", "set.fut", "--backend=c", "--values=1", "--runs=1", ...flags]);
  const [tuned, plain] = [profile(), profile("--no-tuning")];
  assert.deepEqual([tuned.results[0].text, tuned.tuning], ["42i64", { step: 41 }]);
  assert.deepEqual([plain.results[0].text, plain.tuning], ["2i64", undefined]);
});

test("a program that fails on an input is not tuned", () => {
  file("fails.fut", "def main (xs: []i32) = xs[5]");
  const { status, stderr } = kenaz(["autotune", "fails.fut", "--backend=c", "--values=[1]"]);
  assert.deepEqual([status, existsSync(join(folder, "fails.fut.tuning"))], [1, false]);
  assert.match(stderr, /Cannot tune "main" on \[1\]\. Index/);
});
