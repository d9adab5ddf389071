/**
 * Takes the tutorial's pictures: the built app on the program's three versions, as recorded in `test/fixtures/tutorial/`.
 *
 *   xvfb-run -a -s "-screen 0 3000x2000x24" node test/app/tutorial.ts
 */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openStore } from "../../profiles/store.ts";
import { root } from "../../scripts/set-up/tools.ts";
import { recordedRun } from "../fixtures/recorded-runs.ts";
import { launchApp, storeIn } from "./launch.ts";

const folder = mkdtempSync(join(tmpdir(), "kenaz-tutorial-"));
const examples = join(folder, "examples");
mkdirSync(examples);

/** Opens the app as it is just after a version of the program has run. */
async function after(version, theme) {
  const recording = recordedRun(`tutorial/${version}`, examples);
  const [{ path, text }] = recording.sources;
  writeFileSync(path, text);
  const store = openStore(storeIn(folder));
  store.add(recording);
  store.close();
  const app = await launchApp(folder, ["--force-device-scale-factor=1.25", path]);
  const { page } = app;
  await app.resize(1400, 900);
  await app.menu(`theme-${theme}`);
  await page.getByRole("status").getByText(`Run #${version}`).waitFor();
  await page.getByRole("combobox", { name: "Device" }).and(page.locator(":enabled")).waitFor();
  await page.getByLabel("Input source").selectOption("random");
  await page.getByRole("toolbar").getByRole("textbox").fill(recording.run.input.shapes);
  return {
    ...app,
    close: () => app.electron.close(),
    choose: (name) => page.getByRole("radio", { name, exact: true }).click(),
    async photograph(name) {
      await page.mouse.move(0, 0);
      await page.waitForTimeout(1500);
      await page.screenshot({ path: join(root, "docs", "tutorial", `${name}.png`) });
    },
  };
}

const first = await after(1, "light");
await first.page.getByRole("tab", { name: /^Advice/ }).click();
await first.page.getByRole("listbox", { name: "Advice" }).getByRole("option").first().click();
await first.photograph("advice");
await first.close();

const second = await after(2, "light");
await second.menu("toggle-inspector");
await second.choose("Function");
await second.choose("Flame");
await second.page
  .getByRole("figure", { name: "Flame graph" })
  .getByRole("button", { name: /^standardise/ })
  .first()
  .click();
await second.photograph("flame");
await second.close();

const third = await after(3, "dark");
await third.menu("toggle-inspector");
await third.choose("Kernel");
await third.choose("Throughput");
await third.choose("Roofline");
await third.page.getByRole("grid", { name: "Kernels" }).locator("tbody tr").first().click();
await third.photograph("roofline");
await third.close();
rmSync(folder, { recursive: true });
