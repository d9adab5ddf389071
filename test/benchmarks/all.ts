/**
 * `npm run bench [NAME...]`: runs the benchmarks that need no GPU, and lists every wait, worst first. The worst is the
 * one that takes the largest part of what it is allowed. The benchmarks' own tables go to standard error.
 */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatTable } from "../../cli/table.ts";
import { formatDuration } from "../../profiles/format.ts";

/** With their arguments. */
const benchmarks = {
  commands: [],
  features: [],
  latency: ["dot", "kmeans", "radixsort", "gradient"],
  library: [],
  exchange: [],
  editor: ["0", "3"],
  panels: [],
  events: ["10000", "1000000"],
  store: [],
  targets: [],
  values: [],
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
const unknown = names.find((name) => !Object.hasOwn(benchmarks, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose among: ${Object.keys(benchmarks).join(", ")}.`);
  process.exit(1);
}

const scratch = mkdtempSync(join(tmpdir(), "kenaz-figures-"));
const env = { ...process.env, KENAZ_FIGURES: join(scratch, "figures") };
writeFileSync(env.KENAZ_FIGURES, "");
const failed = names.filter((name) => {
  console.error(`\n== ${name}`);
  const args = ["--stack-size=7000", join(import.meta.dirname, `${name}.ts`), ...benchmarks[name]];
  return spawnSync(process.execPath, args, { env, stdio: ["ignore", 2, 2] }).status !== 0;
});
const figures = (readFileSync(env.KENAZ_FIGURES, "utf8").match(/.+/g) ?? []).map((line) => JSON.parse(line));
rmSync(scratch, { recursive: true });

const share = ({ ms, allowedMs }) => ms / allowedMs;
const columns = [
  { title: "Share", isFigure: true, cell: (figure) => share(figure).toFixed(2) },
  { title: "Time", isFigure: true, cell: ({ ms }) => formatDuration(1000 * ms) },
  { title: "Allowed", isFigure: true, cell: ({ allowedMs }) => formatDuration(1000 * allowedMs) },
  { title: "Feature", cell: ({ feature }) => feature },
  { title: "Input", cell: ({ input }) => input },
];
console.log(
  `\n${formatTable(
    columns,
    figures.sort((a, b) => share(b) - share(a)),
  )}`,
);
if (failed.length > 0) console.error(`These did not finish: ${failed.join(", ")}.`);
process.exitCode = failed.length > 0 ? 1 : 0;
