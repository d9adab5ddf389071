/**
 * Times the built app from pressing Run, and from choosing each view, to the frame that shows the answer.
 *
 *   xvfb-run -a node test/benchmarks/panels.ts [small|large]
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchApp } from "../app/launch.ts";
import { patience, record } from "./figures.ts";
import { program } from "./programs.ts";

const sizes = {
  small: { text: program(2, 2), elements: 1000, allowedMs: patience.reaction },
  large: { text: program(1000, 30), elements: 1_000_000, allowedMs: patience.pause },
};

/** By tab, what shows that it is ready. */
const views = {
  Advice: "#panel[aria-label=advice] *",
  Timeline: "#panel canvas[data-is-drawn=true]",
  Memory: "#panel[aria-label=memory] [role=grid] tbody tr",
  Compare: "#panel[aria-label=compare] [role=grid] tbody tr",
  History: "#panel[aria-label=history] [role=figure] :is(svg, canvas)",
  Compiler: "#panel[aria-label=compiler] :is([role=grid] tbody tr, [role=option])",
  Output: "#panel[aria-label=output] *",
  Kernels: "#panel[aria-label=kernels] [role=grid] tbody tr",
  IR: "[role=textbox][aria-label=IR] .cm-line + .cm-line",
};

/** Runs in the page. */
async function clickUntil(element, [selector, text]) {
  const started = performance.now();
  element.click();
  while (!globalThis.document.querySelector(selector)?.textContent.includes(text)) {
    if (performance.now() - started > 120_000) throw new Error(`${selector} did not appear.`);
    await new Promise(globalThis.requestAnimationFrame);
  }
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - started;
}

for (const size of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sizes)) {
  const { text, elements, allowedMs } = sizes[size];
  const folder = mkdtempSync(join(tmpdir(), "kenaz-panels-"));
  writeFileSync(join(folder, "p.fut"), `-- ==\n-- random input { [${elements}]f32 }\n\n${text}`);
  const { electron, page } = await launchApp(folder, [join(folder, "p.fut")], { CUDA_VISIBLE_DEVICES: "-1" });
  async function time(title, control, selector, text, allowedMs) {
    const ms = await control.and(page.locator(":not(:disabled)")).evaluate(clickUntil, [selector, text]);
    console.log(`| ${title} | ${size} | ${ms.toFixed(0)} |`);
    record(`App: ${title}`, size, ms, allowedMs);
  }
  try {
    const device = page.getByRole("combobox", { name: "Device" });
    await device.selectOption(await device.getByRole("option", { name: /^C ·/ }).getAttribute("value"));
    const run = page.getByRole("button", { name: "Run", exact: true });
    await time("Run, until it is stored", run, "[role=status]", "Run #1", patience.job);
    await time("Run again", run, "[role=status]", "Run #2", patience.job);
    for (const [tab, selector] of Object.entries(views))
      await time(tab, page.getByRole("tab", { name: new RegExp(`^${tab}\\b`) }).first(), selector, "", allowedMs);
  } finally {
    await electron.close();
    rmSync(folder, { recursive: true });
  }
}
