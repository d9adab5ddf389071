/**
 * Profiles the slow and the repaired entry point of each program in `examples/advice/`, and prints the advice on each
 * beside the measured gain. It uses the built CLI, so it needs no packages.
 *
 *   node test/benchmarks/advice.ts [--backend cuda] [--runs 5] [--save test/fixtures/advice-h100.json.gz] [NAME...]
 */
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { formatDuration } from "../../profiles/format.ts";

const root = join(import.meta.dirname, "../..");
const folder = join(root, "examples/advice");
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    backend: { type: "string", default: "cuda" },
    runs: { type: "string", default: "5" },
    save: { type: "string" },
  },
});
const names = positionals.length > 0 ? positionals : readdirSync(folder).map((file) => basename(file, ".fut"));
const scratch = mkdtempSync(join(tmpdir(), "kenaz-advice-"));

async function profile(name, entry, runs, env = {}) {
  const args = [
    "profile",
    join(folder, `${name}.fut`),
    "--json",
    "--backend",
    values.backend,
    "--entry",
    entry,
    "--runs",
    runs,
  ];
  const options = { env: { ...process.env, KENAZ_STORE: join(scratch, "runs.db"), ...env }, maxBuffer: 2 ** 28 };
  return JSON.parse((await promisify(execFile)(join(root, "dist/kenaz"), args, options)).stdout);
}

// This only fills the cache of compiled programs, so it may crowd the device.
await Promise.allSettled(
  names.map(async (name) => {
    for (const entry of ["slow", "repaired"]) await profile(name, entry, "1", { KENAZ_CEILINGS: "skip" });
  }),
);

const runs = {};
console.log("| Program | Advice on `slow` | Promised at most | Slow | Repaired | Gain | Advice on `repaired` |");
for (const name of names) {
  const slow = await profile(name, "slow", values.runs);
  const repaired = await profile(name, "repaired", values.runs);
  const rulesOf = ({ analysis }) => analysis.advice.map(({ rule }) => rule).join(", ") || "none";
  const times = [slow.analysis.advice[0]?.savingUs ?? 0, slow.medianUs, repaired.medianUs].map(formatDuration);
  const gain = `${(slow.medianUs / repaired.medianUs).toPrecision(3)}×`;
  console.log(`| ${[name, rulesOf(slow), ...times, gain, rulesOf(repaired)].join(" | ")} |`);
  runs[name] = { slow: { ...slow, analysis: undefined }, repaired: { ...repaired, analysis: undefined } };
  if (values.save) writeFileSync(values.save, gzipSync(JSON.stringify(runs).replaceAll(folder, "/recorded")));
}
rmSync(scratch, { recursive: true });
