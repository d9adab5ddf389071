/**
 * Times the built app: start-up, typing and live errors, on a short and a long file.
 *
 *   xvfb-run -a node test/app/benchmark.ts
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quartiles } from "../../profiles/statistics.ts";
import { launchApp } from "./launch.ts";

const starts = 5;

const definition = (_, i: number) =>
  `-- Step ${i}.\ndef step${i} [n] (xs: [n]f32) : [n]f32 =\n  let total = f32.sum xs\n  in map (\\x -> x / total + ${i}) xs\n\n`;
const programOf = (lines: number) =>
  `${Array.from({ length: lines / 5 }, definition).join("")}def main (xs: []f32) = step0 xs\n`;

/** Runs in the page. Resolves with the clock's time once an element is there, or gone. */
const whenShown = ([selector, isShown]) =>
  new Promise((resolve) => {
    const look = () => (!!document.querySelector(selector) === isShown ? resolve(Date.now()) : setTimeout(look, 2));
    look();
  });

/** Runs in the page. Resolves with the time from the next key to the end of the frame that draws it. */
const nextKeyToFrame = () =>
  new Promise((resolve) => {
    const drawn = ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    addEventListener("keydown", drawn, { once: true, capture: true });
  });

async function measure(lines: number) {
  const folder = mkdtempSync(join(tmpdir(), "kenaz-benchmark-"));
  const path = join(folder, "program.fut");
  writeFileSync(path, programOf(lines));
  const samples = { "editor shown": [], "entry point offered": [], "key drawn": [], "error shown": [] };
  for (let start = 0; start < starts; start++) {
    const launched = Date.now();
    const { electron, page } = await launchApp(folder, [path]);
    const shownAt = (selector: string, isShown = true) => page.evaluate(whenShown, [selector, isShown]);
    await page.waitForLoadState();
    samples["editor shown"].push((await shownAt(".cm-line")) - launched);
    samples["entry point offered"].push((await shownAt("textarea")) - launched);
    await page.getByRole("combobox", { name: "Device" }).and(page.locator(":enabled")).waitFor();
    // Each letter makes an error in a text that the checker has not seen.
    for (const letter of "abcde") {
      const drawn = page.evaluate(nextKeyToFrame);
      await page.evaluate(() => {});
      const typed = Date.now();
      await page.keyboard.press(letter);
      samples["key drawn"].push(await drawn);
      samples["error shown"].push((await shownAt(".cm-lintRange-error")) - typed);
      await page.keyboard.press("Backspace");
      await shownAt("[role=tab] .error", false);
    }
    await electron.close();
  }
  rmSync(folder, { recursive: true });
  return Object.fromEntries(Object.entries(samples).map(([name, ms]) => [name, Math.round(quartiles(ms).median)]));
}

console.log("Medians, in milliseconds:");
console.table({ "50 lines": await measure(50), "5,000 lines": await measure(5000) });
