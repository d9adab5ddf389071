/**
 * From source to a first result, for each example on its first input, beside the reference. It needs the built CLI and
 * `futhark` on PATH.
 *
 *   node --stack-size=7000 test/benchmarks/latency.ts [--backend cuda] [NAME...]
 *
 * "Cold" compiles and runs with each command line. "Edited" and "unchanged" are what the app's engine does for Run, in a
 * process that has run the program once. The edit adds a line at the top, which changes the text of every kernel.
 */
import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { finishAll, withScratchFolder } from "../../compiler/driver/scratch.ts";
import { chooseTarget } from "../../profiles/devices.ts";
import { checkSubject, prepareInput } from "../../profiles/subject.ts";
import { buildWith } from "../../profiles/toolchains/build.ts";
import { releaseWarmDevice } from "../../profiles/warm-device.ts";
import { referenceFor } from "./reference.ts";
import { record } from "./figures.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { backend: { type: "string", default: "c" } },
});
const { backend } = values;
const root = join(import.meta.dirname, "../..");
const examples = readdirSync(join(root, "examples")).filter((file) => file.endsWith(".fut"));
const names = positionals.length > 0 ? positionals : examples.map((file) => basename(file, ".fut"));
const folder = mkdtempSync(join(tmpdir(), "kenaz-latency-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
Object.assign(process.env, { XDG_CACHE_HOME: folder, POCL_CACHE_DIR: folder, CUDA_CACHE_DISABLE: "1" });
const reference = referenceFor(backend, folder);
const kenaz = { command: join(root, "dist/kenaz"), env: process.env, args: [] };

function cold({ command, env, args }, path, entry, input) {
  const [executable, stdin, started] = [join(folder, "cold"), openSync(input, "r"), performance.now()];
  execFileSync(command, [backend, path, "-o", executable], { env, stdio: "pipe" });
  execFileSync(executable, ["-b", "-e", entry, ...args], { env, stdio: [stdin, "ignore", "inherit"] });
  closeSync(stdin);
  return performance.now() - started;
}

/** Less than any edit takes. */
const editingMs = 700;

const untilResults = (path, text) =>
  withScratchFolder(async (scratch) => {
    const started = performance.now();
    const [subject, target] = [checkSubject({ path, unsaved: { [path]: text } }), await chooseTarget(values)];
    const [executable, input] = await finishAll([
      buildWith({ name: "kenaz", origin: "built in" }, { subject, target, scratch }),
      prepareInput(subject, undefined, join(scratch, "input")),
    ]);
    let shownAt;
    const onProgress = ({ results }) => results && (shownAt = performance.now());
    await executable.profile({ input, repetitions: 1, onProgress }, {});
    executable.keepDeviceWarm?.();
    if (executable.keepDeviceWarm) await setTimeout(editingMs);
    return shownAt - started;
  });

const rows = [];
console.log("| Program | Futhark, ms | Cold, ms | Edited, ms | Unchanged, ms |");
for (const name of names) {
  const [path, text] = [join(folder, `${name}.fut`), readFileSync(join(root, `examples/${name}.fut`), "utf8")];
  writeFileSync(path, text);
  const subject = checkSubject({ path });
  const { file } = await prepareInput(subject, undefined, join(folder, "input"));
  // A copy of Kenaz makes its start-up snapshot when it is first used.
  if (rows.length === 0) cold(kenaz, path, subject.entry.name, file);
  const times = [reference, kenaz].map((compiler) => cold(compiler, path, subject.entry.name, file));
  await untilResults(path, text);
  times.push(await untilResults(path, `\n${text}`), await untilResults(path, `\n${text}`));
  await releaseWarmDevice();
  rows.push(times);
  record("Source to result", name, times[1], times[0] / 4);
  record("Edit to result", name, times[2], times[0] / 10);
  console.log(`| ${[name, ...times.map((ms) => ms.toFixed(0))].join(" | ")} |`);
}
const meanRatio = (column) =>
  Math.exp(rows.reduce((sum, row) => sum + Math.log(row[0] / row[column]), 0) / rows.length);
console.log(
  `| Geometric mean of the ratios | | ${[1, 2, 3].map((column) => meanRatio(column).toFixed(1)).join(" | ")} |`,
);
