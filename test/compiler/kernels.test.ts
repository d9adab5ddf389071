import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compiled } from "./compile.ts";

const strategies = (text, backend) => compiled(text, backend).map.kernels.map(({ strategy }) => strategy);
const waits = (text) => compiled(text).hostCode.match(/kz_read\(/g)?.length ?? 0;

test("a plain map moves its elements by vectors", () => {
  assert.deepEqual(strategies("def main (xs: []f32) ys = map2 (+) xs ys"), ["4 elements per thread, by vectors"]);
});

test("only CUDA relies on progress between blocks", () => {
  const scan = "def main (xs: []i32) = scan (+) 0 xs";
  assert.match(strategies(scan, "cuda").join(), /look-back/);
  assert.doesNotMatch(strategies(scan, "opencl").join(), /look-back/);
});

test("a contraction is tiled whatever its operators", () => {
  const text = `def main [k] (a: [][k]i32) (b: [][k]i32) =
    map (\\x -> map (\\y -> i32.maximum (map2 (^) x y)) b) a`;
  assert.ok(strategies(text).includes("tiles of 128 by 128"));
});

test("scalars that only kernels need stay on the device", () => {
  const scaled = "let top = f32.maximum xs let scale = if top > xs[0] then 1 / top else 1";
  assert.equal(waits(`def main (xs: []f32) = ${scaled} in map (* scale) xs`), 0);
  assert.equal(waits("def main [n] (xs: *[n]i64) = loop xs for i < n do xs with [i] = xs[xs[i] % n]"), 0);
  assert.equal(waits("def main (xs: []i64) = iota (i64.sum xs)"), 1);
});

test("an irregular nest is flattened, and does not fall back on the host", () => {
  const { remarks } = compiled("def main ns = map (\\n -> i64.sum (reverse (scan (+) 0 (iota n)))) ns").map;
  assert.ok(remarks.some(({ message }) => message.startsWith("flattened")));
  assert.ok(!remarks.some(({ message }) => message.includes("on the host")));
});

test("attributes choose among the versions of a nest", () => {
  const nest = (attribute) =>
    strategies(`def main (a: [][]f32) = ${attribute} map (\\row -> let s = f32.sum row in map (/ s) row) a`);
  const all = nest("");
  assert.equal(all[0], "one thread per iteration");
  assert.deepEqual(nest("#[flattening(no_outer)]"), all.slice(1));
  assert.deepEqual(nest("#[flattening(no_intra)]"), all.toSpliced(1, 1));
  assert.deepEqual(nest("#[flattening(only_inner)]"), all.slice(2));
});

test("attributes warn of checks and loops that are left", () => {
  const warnings = (text) => compiled(text, "c").warnings.map(({ message, range }) => [message, range.column]);
  assert.deepEqual(warnings("def main (xs: []i32) i = #[warn(safety_checks)] xs[i]"), [
    ["this needs a safety check at run time", 49],
  ]);
  assert.deepEqual(warnings("def main (xs: []i32) = #[warn(safety_checks)] map (\\i -> xs[i]) (indices xs)"), []);
  assert.deepEqual(warnings("def main (n: i32) = #[unroll] loop x = 1 for i < n do x * 3 + i"), [
    ["this loop cannot be unrolled", 31],
  ]);
  assert.deepEqual(warnings("def main (n: i32) = #[unroll] loop x = n for i < 3 do x * 3 + i"), []);
});

const remarked = (text, pattern) => compiled(text).map.remarks.some(({ message }) => pattern.test(message));

test("a stencil's patch has no tests for the edges, and reads each element once", () => {
  const text = `def main [h] [w] (a: [h][w]f32) =
    tabulate_2d h w (\\i j -> let x = i32.i64 j in a[(i + 1) % h, j] + a[i, j] + if x == 0 then 0 else a[i, x - 1])`;
  assert.deepEqual(strategies(text), ["2 by 4 elements per thread", "4 by 1 elements per thread"]);
  const [first] = compiled(text).deviceCode.split("// end kernel");
  const patch = first.slice(first.lastIndexOf("} else {"));
  assert.doesNotMatch(patch, /wrap_|==/);
  assert.equal(patch.match(/ = a_\d+\[/g).length, 3 * 4 + 2);
});

test("neighbours share the work of a loop, and a sliding window is no row", () => {
  const waves = "def main n (xs: []f32) = map (\\x -> loop s = 0 for k < n do s + x * f32.sin (f32.i32 k)) xs";
  assert.equal(compiled(waves).deviceCode.match(/sin_f32/g).length, 2);
  assert.deepEqual(strategies(waves), ["4 elements per thread"]);
  const window = `def main [n] [m] (x: [n]f32) (w: [m]f32) =
    tabulate (n - m + 1) (\\i -> f32.sum (tabulate m (\\k -> x[i + k] * w[k])))`;
  assert.ok(strategies(window).includes("4 elements per thread"));
});

test("a transposed result is written by the kernel that computes it, through shared memory", () => {
  const text = "def main n m (xs: [n * m]f32) = transpose (map (map f32.exp) (unflatten xs))";
  assert.deepEqual(
    compiled(text).map.kernels.map(({ kind }) => kind),
    ["map", "map", "map"],
  );
  assert.equal(strategies(text)[0], "4 elements per thread, by vectors", "a single row needs no tiles");
  assert.ok(remarked(text, /transposed through shared memory/));
});

test("bins of up to 64 bits need no lock, and wider ones are spread over copies", () => {
  const argmax = (type) => `def main k is (xs: []${type}) =
    unzip (hist (\\(x, i) (y, j) -> if x > y then (x, i) else (y, j)) (0, 0i32) k is (zip xs (map i32.i64 is)))`;
  assert.doesNotMatch(compiled(argmax("f32")).deviceCode, /locks/);
  assert.match(compiled("def main k is xs = hist (+) 0i8 k is xs").deviceCode, /kz_atomic_add_32/);
  assert.ok(remarked(argmax("f64"), /many copies/));
  assert.match(compiled(argmax("f64")).deviceCode, /\*locks_\d+ = .*kz_shared/);
  assert.ok(remarked(argmax("f64"), /a slab of the bins at a time/));
});

test("every block reads the clock, unless none can outlast those that start later", () => {
  const isEven = (body) =>
    /kz_timed\(kz_stamps, true/.test(compiled(`def main n (xs: []i64) = map (\\x -> ${body}) xs`).deviceCode);
  assert.ok(isEven("loop y = x for i < n do y * y + i"));
  assert.ok(!isEven("loop y = n for i < x do y * y + i"));
  assert.ok(!isEven("loop y = x while y > n do y / 3"));
  assert.ok(!isEven("if x == 0 then loop y = xs[x] for i < n do y * y + i else x"));
});

test("a scan down columns transposes nothing", () => {
  const text = "def main (a: [][]i32) = transpose (map (scan (+) 0) (transpose a))";
  assert.ok(remarked(text, /stored transposed/));
  assert.ok(!remarked(text, /transposed through shared memory/));
});

test("a filter counts in 16 bits and scans in one pass, in each of a few long rows too", () => {
  assert.ok(remarked("def main (xs: []f32) = filter (> 0) xs", /16 bits/));
  assert.match(compiled("def main (xs: []f32) = filter (> 0) xs").deviceCode, /votes_\d+ = kz_ballot/);
  assert.ok(!remarked("def main (xs: []i64) = scan (+) 0 xs", /16 bits/));
  assert.match(strategies("def main (a: [][]f32) = map (scan (+) 0) a").join(), /look-back/);
});

test("rows that one thread works on stay in shared memory, padded, and trade places without a copy", () => {
  const recurrence =
    "def main [m] (a: [][m]f32) = map (\\r -> loop r = copy r for i in 1..<m do r with [i] = r[i] * r[i - 1]) a";
  assert.ok(remarked(recurrence, /kept in shared memory/));
  const searching = recurrence.replace("r[i] * r[i - 1]", "(loop x = r[i] while x > r[0] do x / 2)");
  assert.ok(!remarked(searching, /kept in shared memory/));
  const teams = readFileSync(join(import.meta.dirname, "../programs/gpu/teams.fut"), "utf8");
  for (const effect of [/padded/, /trade places/, /before the loop/]) assert.ok(remarked(teams, effect), effect.source);
});

test("on a CPU device, a sum of floats along a row keeps partial results", () => {
  const keeps = (type, backend) =>
    compiled(`def main a = map ${type}.sum a`, backend).map.remarks.some(({ message }) => /8 partial/.test(message));
  assert.deepEqual([keeps("f32", "opencl"), keeps("i32", "opencl"), keeps("f32", "cuda")], [true, false, false]);
});

test("only sizes that no loop of the host changes become constants", () => {
  const text = "def main [n] (xs: [n]i64) = loop xs for step < n do map (\\x -> x * n + step) xs";
  const assumed = compiled(text).deviceCode.match(/(?<=kz_assume\()[a-z]+/g);
  assert.ok(assumed.includes("n") && !assumed.includes("step"));
});

test("a small table needs no transfer, and a known divisor no general division", () => {
  const { hostCode, deviceCode } = compiled("def main (d: f32) (is: []i64) = map (\\i -> [1, 5, 2][i] / d) is");
  assert.doesNotMatch(hostCode, /kz_write/);
  assert.match(deviceCode, /static const f32[^]*kz_divide_by_f32/);
});

test("whole vectors and what is left over take the same locks", () => {
  const { deviceCode } = compiled(`def main k (xs: []i64) =
    unzip (hist (\\(a, i) (b, j) -> if a > b || (a == b && i < j) then (a, i) else (b, j)) (i64.lowest, 0) k xs (zip xs (indices xs)))`);
  const locking = deviceCode
    .split("// begin kernel")
    .map((kernel) => kernel.match(/(?<=swap_32\(.*&)locks_\d+/g) ?? []);
  assert.ok(locking.some((names) => names.length > 1));
  for (const names of locking) assert.ok(new Set(names).size <= 1, names.join());
});

test("host code is optimised only if it computes by itself", () => {
  const isPlain = (text, backend) => /KZ_ONLY_LAUNCHES/.test(compiled(text, backend).hostCode);
  const launching = "def main n (xs: []f32) = loop xs for _i < n do map2 (+) xs (reverse xs)";
  assert.ok(isPlain(launching, "cuda"));
  assert.ok(!isPlain(launching, "c"));
  assert.ok(!isPlain("def main (n: i64) = loop x = 1i64 for i < n do x * x + i", "cuda"));
  assert.ok(!isPlain("def f (n: i64) : i64 = if n < 2 then n else f (n - 1) + f (n - 2)\ndef main n = f n", "cuda"));
});

test("a thread's array is on its stack if all threads index it alike, and else in shared memory while a warp fits", () => {
  const homes = (length, index, backend) => {
    const text = `def main (xs: []i64) = map (\\x ->
      (loop a = replicate ${length} 1i32 for i < 200 do a with [${index} % ${length}] = a[i % ${length}] * 3)[7]) xs`;
    const { deviceCode, map } = compiled(text, backend);
    const isGlobal = map.sites.some(({ reason }) => reason === "a copy for each thread");
    return [
      deviceCode.includes(`[${length}];`) && "stack",
      /kz_shared \+/.test(deviceCode) && "shared",
      isGlobal && "global",
    ]
      .filter(Boolean)
      .join();
  };
  assert.deepEqual([homes(100, "i / 2", "cuda"), homes(300, "i / 2", "cuda")], ["stack", "global"]);
  assert.deepEqual(
    [10, 100, 400].map((length) => homes(length, "(x + i)", "cuda")),
    ["stack", "shared", "global"],
  );
  assert.equal(homes(100, "(x + i)", "opencl"), "global");
});

test("an index that counts the turns of a loop is the same in all threads, wherever they stop", () => {
  const text = (step) => `def main (xs: []i32) = map (\\x ->
    let (a, j) = loop (a, j) = (replicate 30 x, 29) while j > 1 && a[j] > 0 do (a with [j - 1] = a[j] - 7, j - ${step})
    in a[j]) xs`;
  assert.ok(!remarked(text("1"), /kept in shared memory, as each thread/));
  assert.ok(remarked(text("(1 + x % 2)"), /kept in shared memory, as each thread/));
});

test("a reduction whose rows all read the same elements gets narrow teams", () => {
  const pairs = (row) =>
    `def main [n] (xs: [n]f32) (m: [n][n]f32) = map2 (\\x r -> f32.sum (map (f32.max x) ${row})) xs m`;
  assert.ok(remarked(pairs("xs"), /teams are narrow/));
  assert.ok(!remarked(pairs("r"), /teams are narrow/));
});

test("a filter holds its elements across the scan, and no indices", () => {
  const text = "def main (xs: []f32) = filter (> 0.5) xs";
  const { deviceCode } = compiled(text);
  assert.match(deviceCode, /\bf32 kept_\d+\[/);
  assert.doesNotMatch(deviceCode, /\bi64 kept_\d+\[/);
  assert.ok(remarked(text, /computes its indices again/));
});
