/** Times how soon the app shows an array of 100 million elements: `xvfb-run -a node test/benchmarks/values.ts`. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchApp } from "../app/launch.ts";
import { patience, record } from "./figures.ts";

const folder = mkdtempSync(join(tmpdir(), "kenaz-values-"));
const [path, program] = ["waves.npy", "empty.fut"].map((name) => join(folder, name));
const waves = "x = n.linspace(0, 20, 10000, dtype='f4'); n.save(sys.argv[1], n.outer(n.sin(x), n.cos(x * x / 20)))";
execFileSync("/usr/bin/python3", ["-c", `import sys, numpy as n; ${waves}`, path]);
writeFileSync(program, "def main = 1i32\n");

const { electron, page, menu } = await launchApp(folder, [program], {});
await electron.evaluate(({ dialog }, path) => (dialog.showOpenDialog = async () => ({ filePaths: [path] })), path);
await page.getByRole("textbox", { name: /^Source of/ }).waitFor();
await menu("show-values");

async function time(what, act, selector) {
  const started = performance.now();
  await act();
  await page.waitForFunction((selector) => globalThis.document.querySelector(selector), selector);
  const ms = performance.now() - started;
  console.log(`${what}: ${Math.round(ms)} ms`);
  record(`App: the viewer. ${what}`, "100 million elements", ms, patience.pause);
}
const click = (role, name) => () => page.getByRole(role, { name }).click();
await time("The table", click("button", "Open a .npy file"), "#panel td");
await time("Then statistics", () => {}, "[data-testid=statistics] b");
await time("A heat map", click("radio", "Heat map"), "#panel aside");
if (process.argv[2]) await page.screenshot({ path: process.argv[2] });
await electron.close();
rmSync(folder, { recursive: true });
