/**
 * Times the built app's editor: start-up, typing, live errors, completion and hover. Arguments choose among the cases.
 *
 *   xvfb-run -a node test/benchmarks/editor.ts [POSITION...]
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quartiles } from "../../profiles/statistics.ts";
import { launchApp } from "../app/launch.ts";
import { writeProject } from "./editor-project.ts";
import { patience, record } from "./figures.ts";

const cases = [
  { name: "5,000 lines in 10 files, in the one that all import", lines: 5000, files: 10, line: 3 },
  { name: "5,000 lines in one file, at its start", lines: 5000, files: 1, line: 3 },
  { name: "5,000 lines in one file, at its end", lines: 5000, files: 1, line: -2 },
  { name: "50,000 lines in 100 files, in the one that all import", lines: 50_000, files: 100, line: 3 },
];
const [starts, rounds, pauseMs] = [3, 4, 450];
/** How long the editor lets the pointer rest before it asks. */
const hoverWaitMs = 250;

/** Runs in the page. Gives the time from the next event to the end of the frame that shows each element. */
function timesAfter([event, selectors]) {
  const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const shown = (selector) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => document.querySelector(selector) && resolve(observer.disconnect()));
      observer.observe(document.body, { childList: true, subtree: true, characterData: true });
    });
  window.times = new Promise((resolve) => {
    const time = ({ timeStamp }, selector) =>
      shown(selector)
        .then(drawn)
        .then(() => performance.now() - timeStamp);
    addEventListener(event, (it) => resolve(Promise.all(selectors.map((selector) => time(it, selector)))), {
      once: true,
      capture: true,
    });
  });
}

async function measure({ lines, files, line }) {
  const folder = mkdtempSync(join(tmpdir(), "kenaz-benchmark-"));
  const paths = writeProject(folder, lines, files);
  const samples = { editor: [], hints: [], key: [], error: [], completion: [], hover: [] };
  for (let start = 0; start < starts; start++) {
    const launched = Date.now();
    const { electron, page, menu } = await launchApp(folder, [paths.at(-1)]);
    const now = (selector) =>
      page.waitForFunction((it) => document.querySelector(it) && Date.now(), selector, { polling: 5 });
    samples.editor.push((await (await now(".cm-line")).jsonValue()) - launched);
    samples.hints.push((await (await now(".cm-hint")).jsonValue()) - launched);
    await page.getByRole("combobox", { name: "Device" }).and(page.locator(":enabled")).waitFor();
    await page.locator("textarea").first().waitFor();
    async function choose(text) {
      await menu("go-to-file");
      await page.getByRole("dialog").getByRole("combobox").fill(text);
      await page.keyboard.press("Enter");
      await page.waitForTimeout(pauseMs);
    }
    async function timed(event, selectors, act) {
      // People do not type in step with the frames, so the samples are spread evenly over one.
      await page.waitForTimeout(pauseMs + (samples.key.length / (starts * rounds)) * (1000 / 60));
      await page.evaluate(timesAfter, [event, selectors]);
      await act();
      return page.evaluate(() => window.times);
    }
    if (files > 1) await choose("part0.fut");
    await choose(`:${line > 0 ? line : lines * 2}:99`);
    if (line < 0) for (const key of ["ArrowUp", "End"]) await page.keyboard.press(key);
    await page.keyboard.type(" + 0");
    for (const letter of "rszmf".slice(0, rounds)) {
      // The letter replaces the last operand, which makes an error in a text that was never checked.
      await page.keyboard.press("Shift+ArrowLeft");
      const marks = [".cm-line", ".cm-lintRange-error", ".cm-tooltip-autocomplete"];
      const [key, error, completion] = await timed("keydown", marks, () => page.keyboard.press(letter));
      await page.keyboard.press("Backspace");
      await page.keyboard.press("0");
      await page.locator(".cm-lintRange-error").waitFor({ state: "detached" });
      await page.mouse.move(0, 0);
      const { x, y } = await page.locator(".cm-activeLine .tok-typeName").first().boundingBox();
      const [hover] = await timed("mousemove", [".cm-description"], () => page.mouse.move(x + 42, y + 6));
      await page.mouse.move(0, 0);
      for (const [name, time] of Object.entries({ key, error, completion, hover: hover - hoverWaitMs }))
        samples[name].push(time);
    }
    await menu("save");
    await page.waitForTimeout(pauseMs);
    await electron.close();
  }
  rmSync(folder, { recursive: true });
  return Object.fromEntries(Object.entries(samples).map(([name, ms]) => [name, Math.round(quartiles(ms).median)]));
}

const chosen = process.argv.length > 2 ? process.argv.slice(2).map((position) => cases[position]) : cases;
const results = {};
for (const given of chosen) results[given.name] = await measure(given);
for (const [input, times] of Object.entries(results)) {
  for (const [name, ms] of Object.entries(times)) {
    if (name === "editor" || name === "hints") record(`App: launch to ${name}`, input, ms, 2 * patience.pause);
    else record(`App: ${name}`, input, ms, patience.reaction);
  }
}
console.log("Medians, in milliseconds:");
console.table(results);
