/**
 * Times `kenaz import` and `kenaz export` on made-up traces.
 *
 *   node test/benchmarks/exchange.ts [EVENTS...]      after npm run build:cli
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { patience, record } from "./figures.ts";

const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100_000, 1_000_000];

function launch(_, at) {
  const args = { grid: [1 + (at % 97), 1, 1], block: [256, 1, 1] };
  return {
    ph: "X",
    cat: "kernel",
    name: `kernel_${at % 40}`,
    pid: 0,
    tid: at % 2,
    ts: 9.125 * at,
    dur: 3 + (at % 11) / 4,
    args,
  };
}

for (const count of counts) {
  const cwd = mkdtempSync(join(tmpdir(), "kenaz-exchange-"));
  writeFileSync(join(cwd, "trace.json"), JSON.stringify(Array.from({ length: count }, launch)));
  const exports = ["a.kenaz", "a.json", "a.html"].map((file) => ["a.db", `export 1 -o ${file}`]);
  for (const [store, line] of [
    ["a.db", "import trace.json"],
    ...exports,
    ["a.db", "export 1 --table events -o a.csv"],
    ["b.db", "import a.kenaz"],
  ]) {
    const [words, started] = [line.split(" "), performance.now()];
    execFileSync(join(import.meta.dirname, "../../dist/kenaz"), words, {
      cwd,
      env: { ...process.env, KENAZ_STORE: store },
    });
    const [seconds, megabytes] = [(performance.now() - started) / 1000, statSync(join(cwd, words.at(-1))).size / 1e6];
    console.log(`${count} events: ${line.padEnd(34)} ${seconds.toFixed(2)} s, ${megabytes.toFixed(2)} MB`);
    record(
      `kenaz ${line}`,
      `${count.toLocaleString("en")} events`,
      1000 * seconds,
      count < 1e6 ? patience.pause : patience.job,
    );
  }
  rmSync(cwd, { recursive: true });
}
