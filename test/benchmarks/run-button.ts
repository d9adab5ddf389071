/**
 * Times the built app from a click on Run, after a one-line edit, to the frame that shows the new result and to the
 * end of the run.
 *
 *   xvfb-run -a node test/benchmarks/run-button.ts [DEVICE, as its line of the menu begins] [SCREENSHOT]
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quartiles } from "../../profiles/statistics.ts";
import { launchApp } from "../app/launch.ts";

const [device = "C ·", screenshot] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "kenaz-benchmark-"));
const path = join(folder, "sum.fut");
writeFileSync(path, "-- ==\n-- input { 100000i64 }\ndef main n = i64.sum (scan (+) 0 (iota n)) % 2 + 1");

/** Runs in the page. */
function timesToResult(wanted) {
  const until = (holds) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => holds() && resolve(observer.disconnect()));
      observer.observe(document.body, { childList: true, subtree: true, characterData: true });
    }).then(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))));
  const click = new Promise((resolve) => addEventListener("click", resolve, { once: true, capture: true }));
  window.shown = until(() => document.querySelector(".aside code")?.textContent === wanted);
  const ended = click.then(() => until(() => !document.querySelector("progress")));
  window.times = Promise.all([click, window.shown, ended]).then(([it, ...ends]) =>
    ends.map((end) => end - it.timeStamp),
  );
}

const { electron, page } = await launchApp(folder, [path], { XDG_CACHE_HOME: folder });
const menu = page.getByRole("combobox", { name: "Device" });
await menu.selectOption({
  label: await menu
    .getByRole("option")
    .filter({ hasText: new RegExp(`^${device}`) })
    .first()
    .textContent(),
});
const samples = [];
for (let round = 0; round < 6; round++) {
  await page.locator(".cm-content").first().focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("0");
  await page.locator(".cm-line", { hasText: `+ ${10 ** (round + 1)}` }).waitFor();
  await page.waitForTimeout(500);
  await page.evaluate(timesToResult, `${10 ** (round + 1)}i64`);
  await page.getByRole("button", { name: "Run", exact: true }).click();
  if (screenshot && round === 5)
    await page.evaluate(() => window.shown).then(() => page.screenshot({ path: screenshot }));
  samples.push(await page.evaluate(() => window.times));
}
const [result, end] = [0, 1].map((at) => quartiles(samples.slice(1).map((times) => times[at])).median.toFixed(0));
console.log(
  `The result shows after ${result} ms, and the profile after ${end} ms. The first run's took ${samples[0][0].toFixed(0)} ms.`,
);
// The file is unsaved, so closing would ask first.
await electron.evaluate(({ app }) => app.exit()).catch(() => {});
rmSync(folder, { recursive: true, force: true });
