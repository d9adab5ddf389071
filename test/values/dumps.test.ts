import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { file, folder, kenaz } from "../cli/kenaz.ts";

const types = {
  i8: "int8",
  i16: "int16",
  i32: "int32",
  i64: "int64",
  u8: "uint8",
  u16: "uint16",
  u32: "uint32",
  u64: "uint64",
  f32: "float32",
  f64: "float64",
};
const program = file(
  "dumped.fut",
  `entry every (a: [][][]i32) =
  ${Object.keys(types)
    .map((type) => `let _ = #[debug_to_file(of_${type})] map (map (map ${type}.i32)) a`)
    .join("\n")}
  let _ = #[debug_to_file(of_bool)] map (map (map (> 3))) a
  in transpose a[0]
entry half (x: f32) = #[debug_to_file(half)] f16.f32 x
entry deep (n: i64) = replicate n [[[[1i8]]]]
entry nested (xs: []i32) =
  map (\\x -> loop y = x for i < 2 do if y > 1 then (#[debug_to_file(both)] [y, i])[0] * 2 else y + 1) xs
entry changed (xs: [][2]i32) (n: i32) =
  map (\\x -> loop y = copy x for i < n do (#[debug_to_file(before)] y) with [i] = 0) xs
def main (xs: []i32) =
  let ys = map (\\x -> let next = x + 1 in next * 2) xs
  in loop (zs, sum) = (copy ys, 0i32) for i < 2 do #[debug_to_file(pair)] (zs with [i] = 0, sum + 1)
`,
);

function build(backend) {
  assert.equal(kenaz([backend, program, "--capture", "main.next", "--capture", "ys", "-o", backend]).stderr, "");
  return (input, ...args) => {
    const dumps = mkdtempSync(join(folder, "dumps-"));
    return { dumps, ...spawnSync(join(folder, backend), ["--dump-dir", dumps, ...args], { input, encoding: "utf8" }) };
  };
}
const read = ({ dumps }) =>
  JSON.parse(execFileSync("/usr/bin/python3", [join(import.meta.dirname, "read-dumps.py"), dumps]));
const onC = build("c");

for (const backend of ["c", "multicore", "opencl"]) {
  test(`captures leave results alone, and give a file for each part and iteration: ${backend}`, () => {
    const built = backend === "c" ? onC : build(backend);
    const run = built("[1, 2, 3]", "-r", "2");
    assert.equal(run.stdout, "[0i32, 0i32, 8i32]\n2i32\n");
    assert.deepEqual(read(run), {
      "main.next": ["int32", [3], [2, 3, 4]],
      ys: ["int32", [3], [4, 6, 8]],
      "pair.0-0": ["int32", [3], [0, 6, 8]],
      "pair.0-1": ["int32", [3], [0, 0, 8]],
      "pair.1-0": ["int32", [], [1]],
      "pair.1-1": ["int32", [], [2]],
    });
    assert.deepEqual(read(built("[1, 3]", "-e", "nested")), { both: ["int32", [2, 2, 2], [0, 0, 2, 1, 3, 0, 6, 1]] });
    assert.deepEqual(read(built("[[5, 6]] 2", "-e", "changed")), { before: ["int32", [1, 2, 2], [5, 6, 0, 6]] });
  });
}

for (const format of ["npy", "tmp", "tiff", "mat"]) {
  test(`other programs read every element type from .${format}`, () => {
    const rows = (first) => [0, 3].map((row) => [0, 1, 2].map((column) => first + row + column));
    const cube = [0, 6, 12, 18, 24].map(rows);
    const found = read(onC(JSON.stringify(cube), "-e", "every", "--dump-results", "--dump-format", format));
    const shaped = (...shape) => (format === "tmp" ? [1, 1, ...shape].slice(-4) : shape);
    for (const [type, name] of Object.entries(types))
      assert.deepEqual(found[`of_${type}`], [name, shaped(5, 2, 3), cube.flat(2)]);
    assert.deepEqual(
      found.of_bool[2],
      cube.flat(2).map((x) => Number(x > 3)),
    );
    assert.deepEqual(found.result, ["int32", shaped(3, 2), [0, 3, 1, 4, 2, 5]]);
  });
}

test("what a format cannot hold, and a failed write, are errors that say so", () => {
  assert.deepEqual(read(onC("1.5", "-e", "half")), { half: ["float16", [], [1.5]] });
  const refusal = (input, ...args) => {
    const { status, stderr } = onC(input, "--dump-results", ...args);
    assert.equal(status, 1);
    return stderr;
  };
  assert.match(refusal("1.5", "-e", "half", "--dump-format", "mat"), /half.mat: .mat files have no f16/);
  assert.match(refusal("1", "-e", "deep", "--dump-format", "tmp"), /5 dimensions, and .tmp files hold 4/);
  assert.match(refusal("[1, 2]", "--dump-format", "png"), /takes npy, tmp, tiff or mat/);
  const full = mkdtempSync(join(folder, "full-"));
  symlinkSync("/dev/full", join(full, "ys.npy"));
  assert.match(refusal("[1, 2]", "--dump-dir", full), /Cannot write .*ys.npy: No space left/);
});

test("without --dump-dir nothing is written, but a profile is marked as unfit for timing", () => {
  const before = readdirSync(folder).length;
  assert.equal(spawnSync(join(folder, "c"), { input: "[1, 2]", cwd: folder }).status, 0);
  assert.equal(readdirSync(folder).length, before);
  const marked = file("marked.fut", "def main (xs: []i32) = i32.sum (#[debug_to_file(ys)] map (+ 1) xs)");
  const { stdout } = kenaz(["profile", marked, "--backend", "c", "--runs", "1", "--values", "[1]"], {
    env: { KENAZ_CEILINGS: "skip" },
  });
  assert.match(stdout, /unfit for timing/);
  assert.match(kenaz(["explain", marked]).stdout, /not fused: its result is captured/);
});
