/**
 * Times the lists and charts of a store with many runs.
 *
 *   xvfb-run -a node test/benchmarks/store.ts [RUNS] [FOLDER]      after npm run build; FOLDER keeps the store
 */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quartiles } from "../../profiles/statistics.ts";
import { openStore } from "../../profiles/store.ts";
import { launchApp, storeIn } from "../app/launch.ts";
import { addHistory } from "../exchange/histories.ts";
import { patience, record } from "./figures.ts";

const [count = "10000", kept] = process.argv.slice(2);
const folder = kept ?? mkdtempSync(join(tmpdir(), "kenaz-store-"));
const program = join(folder, "kmeans.fut");
mkdirSync(folder, { recursive: true });

if (!existsSync(program)) {
  const versions = Array.from({ length: 100 }, (_, at) => ({ runs: Number(count) / 100, factor: 1 + ((at >> 3) % 3) }));
  const store = openStore(storeIn(folder));
  writeFileSync(program, addHistory(store, versions, folder).text);
  store.close();
}
console.log(`${count} runs take ${(statSync(storeIn(folder)).size / 1e6).toFixed(0)} MB`);

async function report(name, measure) {
  const times = [];
  for (let round = 0; round < 5; round++) times.push(await measure(round));
  console.log(`${name.padEnd(44)} first ${times[0].toFixed(0)} ms, median ${quartiles(times).median.toFixed(0)} ms`);
  const isCommand = name.startsWith("kenaz");
  record(
    isCommand ? name : `App: ${name}`,
    `${count} runs`,
    quartiles(times).median,
    isCommand ? patience.pause : patience.reaction,
  );
}

const env = { ...process.env, KENAZ_STORE: storeIn(folder) };
for (const line of ["runs --limit 100", "runs", "runs --search cccccc7", "history", "history --by commit"]) {
  await report(`kenaz ${line}`, () => {
    const started = performance.now();
    execFileSync(join(import.meta.dirname, "../../dist/kenaz"), line.split(" "), { env, maxBuffer: Infinity });
    return performance.now() - started;
  });
}

rmSync(join(folder, "user-data"), { recursive: true, force: true });
const { page, electron } = await launchApp(folder, [program]);
await page.getByRole("status").filter({ hasText: "Run #" }).waitFor();
await page.waitForTimeout(3000);

/** In the page: from a click, or from typing, until the frame after an element has the text. */
const until = (control, selector, text, typed = undefined) =>
  control.evaluate(
    async (element, [selector, text, typed]) => {
      const started = performance.now();
      if (typed === undefined) element.click();
      else Object.assign(element, { value: typed }).dispatchEvent(new Event("input", { bubbles: true }));
      while (!document.querySelector(selector)?.textContent.includes(text)) await new Promise(requestAnimationFrame);
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now() - started;
    },
    [selector, text, typed],
  );

const [tab, radio] = ["tab", "radio"].map((role) => (name) => page.getByRole(role, { name, exact: true }));
const search = page.getByRole("searchbox", { name: "Search runs" });
const list = "[role=listbox][aria-label=Runs]";
await report("search", (round) => until(search, list, `#${((round + 1) * Number(count)) / 100} `, `cccccc${round}`));
await report("the whole list again", async () => {
  await until(search, "[aria-label=Runs]", "No run matches", "nothing");
  return until(search, list, `#${count} `, "");
});
for (const [subject, grouping, label] of [
  ["Total", "Runs", "#1"],
  ["Each kernel", "Runs", "#1"],
  ["Each kernel", "Commits", "cccccc0"],
]) {
  if (subject !== "Total") for (const name of [subject, grouping]) await radio(name).click();
  await report(`History: ${subject}, ${grouping}`, async () => {
    await tab("Problems").click();
    return until(tab("History"), "[role=figure]", label);
  });
}
await electron.close();
if (!kept) rmSync(folder, { recursive: true });
