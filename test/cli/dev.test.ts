import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { watchingPasses } from "../../cli/pass-log.ts";
import { runPasses } from "../../compiler/compile.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { file, folder, kenaz } from "./kenaz.ts";

const program = file("squares.fut", "def main (xs: []i32) = i32.sum (map (\\x -> x * x) xs)");
const dev = (flags, env = {}) => kenaz(["dev", ...flags.split(" "), program], { env });
const sweeps = (flags) => dev(flags).stdout.match(/= sweep/g).length;
const answer = (executable) => spawnSync(join(folder, executable), { input: "[1, 2, 3]", encoding: "utf8" }).stdout;

test("passes run in the order of their flags, and -v lists them", () => {
  assert.deepEqual(
    [sweeps("-e"), sweeps("--inline-aggr --fuse"), sweeps("--seq"), sweeps("--seq --without=fuse")],
    [2, 1, 1, 2],
  );
  const listed = dev("-v --fuse -e --passes=inline,fuse --allocate").stderr.match(/^\S+/gm);
  assert.deepEqual(listed, ["check", "lower", "fuse", "simplify", "inline", "fuse", "allocate", "output", "total"]);
});

test("a pass in the wrong place is refused with the reason", () => {
  assert.match(
    dev("--seq-mem --fuse").stderr,
    /fuse needs IR in the parallel stage, but after allocate it is in the memory/,
  );
  assert.match(dev("--keep-scalars-on-device").stderr, /only after extract-kernels/);
  assert.match(dev("--gpu --compile-imp-seq").stderr, /extract-kernels is for the back ends opencl and cuda, not c/);
  assert.match(kenaz(["c", "--without=allocate", program]).stderr, /allocate cannot be left out/);
  assert.match(kenaz(["c", "--without=fuze", program]).stderr, /no pass "fuze". The passes are: .*fuse/);
});

test("the actions print code and graphs, and build executables", () => {
  assert.match(dev("--gpu-mem --compile-imp-gpu").stdout, /__global__/);
  assert.match(dev("--mc --compile-imp-multicore").stdout, /kz_run_chunks/);
  const edges = (flags) => dev(`${flags} --fusion-graph`).stdout.match(/ -> /g).length;
  assert.deepEqual([edges("-e"), edges("--seq")], [3, 2]);
  assert.equal(dev("-e --backend=c -o plain").status, 0);
  assert.equal(answer("plain"), "14i32\n");
  assert.doesNotMatch(kenaz(["c", "-v", program, "--without", "fuse"]).stderr, /^fuse/m);
  assert.equal(answer("squares"), "14i32\n");
});

test("programs give the same results with no pass but those that are needed", () => {
  const programs = ["gpu/reductions", "optimisation/no-fusion-past-update"].map((name) =>
    join(import.meta.dirname, `../programs/${name}.fut`),
  );
  const { status, stdout } = kenaz(["test", "--pass-compiler-option=--passes=", ...programs]);
  assert.equal(status, 0, stdout);
});

test("FUTHARK_COMPILER_DEBUGGING adds internal names, and then types", () => {
  const wrong = file("wrong.fut", "def f [n][m] (a: [n]i32) (b: [m]i32) = zip a b");
  const messages = (level) => kenaz(["check", wrong], { env: { FUTHARK_COMPILER_DEBUGGING: level } }).stderr;
  assert.match(messages("0"), /has length n, /);
  assert.match(messages("1"), /has length n_\d+, /);
  assert.doesNotMatch(dev("-e", { FUTHARK_COMPILER_DEBUGGING: "1" }).stdout, /mul\(\(/);
  assert.match(dev("-e", { FUTHARK_COMPILER_DEBUGGING: "2" }).stdout, /mul\(\(\w+: i32\)/);
});

test("-vFILE gets the IR that a faulty pass made, and the pass is named", async (t) => {
  t.mock.method(console, "error", () => {});
  const [path, verboseFile] = [join(folder, program), join(folder, "faulty.ir")];
  const emptied = (definition) => ({ ...definition, body: { ...definition.body, statements: [] } });
  const faulty = {
    name: "lose",
    stage: "parallel",
    run: (ir) => ({ ...ir, definitions: ir.definitions.map(emptied) }),
  };
  const work = (observe) => void runPasses(checkFile(path), "c", [faulty], { observe });
  await assert.rejects(
    watchingPasses(path, { verbose: true, verboseFile }, work),
    /faulty after lose: .* is not in scope/,
  );
  assert.match(readFileSync(verboseFile, "utf8"), /\) \{\n {2}yield \w+\n\}/);
});
