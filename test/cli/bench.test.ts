import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { estimate, sample } from "../../profiles/bench/sampling.ts";
import { file, folder, kenaz } from "./kenaz.ts";

const read = (name) => readFileSync(join(folder, name), "utf8");
const bench = (line) => kenaz(["bench", "--no-convergence-phase", ...line.split(" ")]);

test("bench times and checks each dataset, goes on after a failure, and stores its runs", () => {
  file(
    "suite/bump.fut",
    `-- ==
-- input { [1, 2] } output { [2, 2] }
-- "wrong" input { [5] } output { [0] }
-- "empty" input { empty([0]i32) }
-- nobench input { [3] }
-- no_c input { [4] }
-- input { empty([0]i32) } error: bounds
def main (xs: *[]i32) = xs with [0] = xs[0] + 1`,
  );
  file("suite/no-cases.fut", "this is never compiled");
  const { status, stdout } = bench("suite --json out.json");
  assert.equal(status, 1);
  assert.match(stdout, /^#0 \("\[1i32, 2i32\]"\): +\d+μs \(95% CI: \[/m);
  const { datasets } = JSON.parse(read("out.json"))["suite/bump.fut"];
  assert.deepEqual(Object.keys(datasets), ['#0 ("[1i32, 2i32]")', "wrong", "empty"]);
  // The result is right only if every run got its consumed input afresh.
  assert.ok(Object.values(datasets)[0].runtimes.length >= 10);
  assert.match(datasets.wrong, /has 6i32 at \[0\], and not 0i32/);
  assert.match(datasets.empty, /out of bounds/);
  const runs = JSON.parse(kenaz(["runs", "suite/bump.fut", "--json"]).stdout);
  assert.deepEqual(
    runs.map(({ status, backend }) => `${backend} ${status}`),
    ["c crashed", "c crashed", "c finished"],
  );

  file("spec", '\uFEFF==\r"other" input { [9] }\r\noutput { [10] }\r\n');
  file("suite/bump.fut", "no longer a program");
  assert.match(bench("suite/bump.fut --skip-compilation --spec-file spec --no-store").stdout, /^other: +\d+μs/m);
  assert.equal(bench("suite/bump.fut --spec-file spec --no-store").status, 2);
});

test("a program is not taken for the file of --json", () => {
  const source = "-- ==\n-- input { 1 }\ndef main (x: i32) = x";
  assert.match(bench(`--json ${file("first.fut", source)} ${file("second.fut", source)}`).stderr, /is a program/);
  assert.equal(read("first.fut"), source);
});

test("a dataset that takes too long is ended, and a file with the server's name is kept", () => {
  file("spin", "notes");
  file(
    "spin.fut",
    "-- ==\n-- script input { same 1 }\ndef same (x: i32) = x\ndef main (x: i32) = loop x while x != 0 do x * 3",
  );
  assert.match(bench("spin.fut --timeout 1 --no-store").stdout, /It took more than 1 s/);
  assert.equal(read("spin"), "notes");
});

test("profile turns the results of bench --profile into summaries, timelines, logs and pages", () => {
  file(
    "total.fut",
    '-- ==\n-- entry: total\n-- "a/b" random input { [100]f32 } auto output\nentry total xs = f32.sum xs',
  );
  const run = bench("total.fut --backend multicore --profile --json profiled.json --no-store");
  assert.equal(run.status, 0, run.stdout);
  assert.equal(kenaz(["profile", "profiled.json"]).stdout, "profiled.prof/total/a_b-index.html\n");
  assert.deepEqual(readdirSync(join(folder, "profiled.prof/total")), [
    "a_b-index.html",
    "a_b.log",
    "a_b.summary",
    "a_b.timeline",
  ]);
  assert.match(read("profiled.prof/total/a_b.timeline"), /^At: total\.fut:4:/m);
  assert.match(read("profiled.prof/total/a_b-index.html"), /f32\.sum xs/);

  const events = [
    { name: "k", duration: 1 },
    { name: "k", start: 2, end: 5, details: { grid: "unknown" } },
  ];
  kenaz(["profile", file("bare.json", JSON.stringify({ memory: { device: 8 }, events }))]);
  assert.match(read("bare.prof/summary"), /device: 8\n[^]*\nk +2 +4\.00μs +2\.00μs +1\.00μs +3\.00μs +1\.0000\n/);
  const result = { runtimes: [1], profiling: { events } };
  const odd = { "../x.fut": { datasets: { "..": result } }, "y.fut": { datasets: { d: result } } };
  assert.equal(
    kenaz(["profile", file("odd.json", JSON.stringify(odd))]).stdout,
    "odd.prof/_/x.fut/_-index.html\nodd.prof/y.fut/d-index.html\n",
  );
});

test("benchcmp gives speed-ups, in each of its orders", () => {
  const results = (name, programs) => {
    const datasetsOf = (times) => Object.fromEntries(times.map((runtimes, at) => [`d${at}`, { runtimes }]));
    return file(
      name,
      JSON.stringify(
        Object.fromEntries(Object.entries(programs).map(([key, times]) => [key, { datasets: datasetsOf(times) }])),
      ),
    );
  };
  const before = results("before.json", {
    "a.fut": [[100]],
    "b.fut": [[100], [100]],
    "c.fut": [[100]],
    "d.fut": [[100]],
    "gone.fut": [[1]],
  });
  const after = results("after.json", {
    "a.fut": [[50]],
    "b.fut": [[110], [110]],
    "c.fut": [[200]],
    "d.fut": [[1, 1, 1, 1597]],
  });
  const compare = (...flags) => kenaz(["benchcmp", before, after, ...flags]);
  const order = (...flags) =>
    compare(...flags)
      .stdout.match(/^\w(?=\.fut)/gm)
      .join("");
  assert.match(compare().stdout, /^\na\.fut\n {2}d0: +2\.00x\n/);
  assert.equal(compare().stderr, "Only in before.json: gone.fut, d0\n");
  assert.equal(order("--sort-by=significant"), "bcad");
  assert.equal(order("--sort-by=geomean-significant"), "cbda");
  assert.equal(order("--sort-by=geomean-all", "--order=best-first"), "abcd");
});

test("steady times end after the first phase, and noisy ones go on until they are known or time is up", async () => {
  async function sampled(timeOf, convergenceSeconds) {
    let count = 0;
    const samples = await sample(
      async () => timeOf(count++),
      { runs: 10, convergenceSeconds },
      () => 100 * count,
    );
    return { count, samples };
  }
  assert.deepEqual(await sampled((at) => (at === 0 ? 9e9 : 1000), 300), { count: 11, samples: Array(10).fill(1000) });
  const noisy = (at) => 1000 + 300 * (at % 3);
  const converged = await sampled(noisy, 300);
  assert.ok(
    converged.samples.length > 20 && converged.samples.length === converged.count - 11 && converged.count < 300,
  );
  assert.equal((await sampled(noisy, 2)).count, 31);
  assert.equal((await sampled(noisy, 0)).count, 11);
  assert.ok(estimate([1, 1, 1, 1, 2, 2, 2, 2]).margin > 2 * estimate([1, 2, 1, 2, 1, 2, 1, 2]).margin);
});
