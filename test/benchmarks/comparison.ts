/**
 * How often a comparison is wrong: of a program with itself, and with one that does a tenth more work.
 *
 *   node test/benchmarks/comparison.ts BACKEND PERCENT COMPARISONS [ELEMENTS]     after `npm run build:cli`
 *
 * Each comparison has two runs of its own, recorded one after the other with `kenaz profile`'s defaults.
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const [backend, percent, comparisons, elements = "1000000"] = process.argv.slice(2);
if (!comparisons) throw new Error("usage: comparison.ts BACKEND PERCENT COMPARISONS [ELEMENTS]");

const folder = mkdtempSync(join(tmpdir(), "kenaz-comparison-"));
const env = { KENAZ_STORE: join(folder, "runs.db"), KENAZ_CEILINGS: "skip", ...process.env };
const kenaz = (...args) =>
  JSON.parse(
    execFileSync(join(import.meta.dirname, "../../dist/kenaz"), [...args, "--json"], { env, maxBuffer: 2 ** 28 }),
  );

function profile(steps) {
  const path = join(folder, "smooth.fut");
  const step = "map3 (\\a b c -> (a + b + c) / 3) (rotate (-1) xs) xs (rotate 1 xs)";
  writeFileSync(path, `def main (xs: []f32) = f32.sum (loop xs for _i < ${steps} do ${step})\n`);
  return `${kenaz("profile", path, "--backend", backend, "--random", `[${elements}]f32`).id}`;
}

const verdicts = { faster: 0, same: 0, slower: 0 };
for (let count = 0; count < Number(comparisons); count++) {
  const { before, after, speedup, interval, verdict } = kenaz("compare", profile(100), profile(100 + Number(percent)));
  verdicts[verdict]++;
  const times = [before, after].map(({ medianUs }) => `${medianUs.toFixed(1)} µs`).join(" then ");
  console.log(
    `${times}: ${speedup.toFixed(3)} (${interval.map((end) => end.toFixed(3)).join(" to ")}) ${verdict} on ${after.device}`,
  );
}
console.log(verdicts);
rmSync(folder, { recursive: true });
