/**
 * Edits and runs a 5,000-line project with no pauses, and prints the memory of the app's processes as it goes.
 *
 *   xvfb-run -a node test/benchmarks/editor-memory.ts [MINUTES]
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchApp } from "../app/launch.ts";
import { writeProject } from "./editor-project.ts";

const [minutes, reports] = [Number(process.argv[2] ?? 60), 12];
const folder = mkdtempSync(join(tmpdir(), "kenaz-benchmark-"));
const { electron, page, menu } = await launchApp(folder, [writeProject(folder, 5000, 10).at(-1)]);
const inspector = await page.context().newCDPSession(page);
const device = page.getByRole("combobox", { name: "Device" });
await device.selectOption(await device.getByRole("option", { name: /^C ·/ }).getAttribute("value"));

async function choose(text) {
  await menu("go-to-file");
  await page.getByRole("dialog").getByRole("combobox").fill(text);
  await page.keyboard.press("Enter");
}

const typed = "def added (xs: []f32) = reduce f32.max 0 (map (\\x -> x * f32.sum xs) xs) ";

/** Opens a file, types a definition, deletes it, saves, closes the file and runs the program. */
async function round(count: number) {
  await choose(`part${count % 9}.fut`);
  await page.getByRole("textbox", { name: `Source of part${count % 9}.fut` }).press("ControlOrMeta+End");
  await page.keyboard.type(typed, { delay: 10 });
  for (const key of ["Shift+Home", "Backspace"]) await page.keyboard.press(key);
  await menu("save");
  await page.getByRole("tab", { name: "unsaved" }).waitFor({ state: "detached" });
  await menu("close-file");
  await page.getByRole("textbox", { name: "Source of part9.fut" }).waitFor();
  await menu("run");
  await page
    .getByRole("status")
    .filter({ hasText: `Run #${count + 1} ` })
    .waitFor();
}

async function memory() {
  await inspector.send("HeapProfiler.collectGarbage");
  const { usedSize } = await inspector.send("Runtime.getHeapUsage");
  const { nodes } = await inspector.send("Memory.getDOMCounters");
  const processes = await electron.evaluate(({ app }) => app.getAppMetrics());
  const resident = (test) => Math.round(processes.find(test).memory.workingSetSize / 1024);
  return {
    "page's heap": Number((usedSize / 2 ** 20).toFixed(1)),
    nodes,
    page: resident(({ type }) => type === "Tab"),
    main: resident(({ type }) => type === "Browser"),
    engine: resident(({ name }) => name === "Kenaz engine"),
  };
}

const started = Date.now();
const rows = [];
for (let count = 0; rows.length < reports;) {
  while (Date.now() - started < ((rows.length + 1) * minutes * 60_000) / reports) await round(count++);
  rows.push({ keys: count * typed.length, runs: count, ...(await memory()) });
  console.error(JSON.stringify(rows.at(-1)));
}
await electron.close();
rmSync(folder, { recursive: true });
console.log("Memory is in MiB, and a process's is its resident set:");
console.table(rows);
