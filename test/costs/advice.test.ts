import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { analyse } from "../../profiles/analysis/analyse.ts";
import { adviceFolder, adviceRuns } from "./advice-runs.ts";
import { sampleKernel, sampleRun } from "./kernels.ts";

/** The rule, and what the line that it points at must hold. */
const wanted = {
  atomics: ["atomics", "hist"],
  coalescing: ["coalescing", "xs[part * size + j]"],
  copies: ["copies", "reverse"],
  f64: ["f64", "f64.f32"],
  launches: ["launches", "map step"],
  occupancy: ["occupancy", "map"],
  parallelism: ["parallelism", "loop"],
  reads: ["reads", "or ("],
  sequential: ["parallelism", "#[sequential]"],
  spills: ["spills", "map"],
};

for (const file of readdirSync(adviceFolder)) {
  const name = basename(file, ".fut");
  test(`${name}: the slow program gets the advice first, and the repaired one is faster and does not`, () => {
    const { slow, repaired } = adviceRuns[name];
    const [rule, words] = wanted[name];
    const [first] = analyse(slow).advice;
    assert.equal(first.rule, rule);
    const line = readFileSync(join(adviceFolder, file), "utf8").split("\n")[first.source.line - 1];
    assert.ok(line.includes(words), line);
    assert.ok(first.savingUs <= slow.medianUs && first.savingUs >= 0.8 * (slow.medianUs - repaired.medianUs));
    assert.ok(repaired.medianUs < slow.medianUs / 1.3);
    assert.deepEqual(
      analyse(repaired).advice.filter((advice) => advice.rule === rule),
      [],
    );
  });
}

test("the attribute is named only where it is the cause", () => {
  const titles = ["sequential", "parallelism"].map((name) => analyse(adviceRuns[name].slow).advice[0].title);
  assert.deepEqual(
    titles.map((title) => title.includes("#[sequential]")),
    [true, false],
  );
});

test("a traced program's own time is not blamed on its launches, and its remedies are not Futhark's", () => {
  const kernel = (us) => sampleKernel("k", 100 * us, { launches: 100, medianUs: us, meanUs: us, sources: [] });
  const adviceOn = (us) => analyse(sampleRun([kernel(us)], { origin: "traced", medianUs: 5e6 })).advice;
  assert.deepEqual(adviceOn(500), []);
  assert.deepEqual(
    adviceOn(3).map(({ rule, remedy }) => [rule, remedy.includes("`")]),
    [["launches", false]],
  );
});
