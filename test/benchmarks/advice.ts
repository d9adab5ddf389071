/**
 * Profiles the slow and the repaired entry point of each program in `examples/advice/`, and prints the advice on each
 * beside the measured gain. `--save` keeps the runs, for the tests.
 *
 *   node --stack-size=7000 test/benchmarks/advice.ts [--backend cuda] [--save test/fixtures/advice-h100.json.gz] [NAME...]
 */
import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { analyse } from "../../profiles/analysis/analyse.ts";
import { withCeilings } from "../../profiles/analysis/ceilings.ts";
import { formatDuration } from "../../profiles/format.ts";
import { checkSubject, prepareInput } from "../../profiles/subject.ts";
import { chooseTarget } from "../../profiles/devices.ts";
import { buildWith } from "../../profiles/toolchains/build.ts";

const folder = join(import.meta.dirname, "../../examples/advice");
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { backend: { type: "string", default: "cuda" }, save: { type: "string" } },
});
const names = positionals.length > 0 ? positionals : readdirSync(folder).map((file) => basename(file, ".fut"));

const profile = (name, entry) =>
  withScratchFolder(async (scratch) => {
    const subject = checkSubject({ path: join(folder, `${name}.fut`), entry });
    const target = await chooseTarget(values);
    const executable = await buildWith({ name: "kenaz", origin: "built in" }, { subject, target, scratch });
    const input = await prepareInput(subject, undefined, join(scratch, "input"));
    return (await withCeilings(await executable.profile({ input, repetitions: 50, budgetMs: 100 }, {}), {})).run;
  });

const runs = {};
console.log("| Program | Advice on `slow` | Saves up to | Slow | Repaired | Gain | Advice on `repaired` |");
for (const name of names) {
  const [slow, repaired] = [await profile(name, "slow"), await profile(name, "repaired")];
  const rulesOf = (run) =>
    analyse(run)
      .advice.map(({ rule }) => rule)
      .join(", ") || "none";
  const times = [analyse(slow).advice[0]?.savingUs ?? 0, slow.medianUs, repaired.medianUs].map(formatDuration);
  const gain = `${(slow.medianUs / repaired.medianUs).toFixed(1)}×`;
  console.log(`| ${[name, rulesOf(slow), ...times, gain, rulesOf(repaired)].join(" | ")} |`);
  runs[name] = { slow: { ...slow, results: [] }, repaired: { ...repaired, results: [] } };
  if (values.save) writeFileSync(values.save, gzipSync(JSON.stringify(runs).replaceAll(folder, "/recorded")));
}
