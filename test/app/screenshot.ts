/**
 * Takes the screenshots of the README and of `docs/timeline.md`: the built app on the runs in `test/fixtures/`, showing a CUDA run of k-means.
 *
 *   xvfb-run -a -s "-screen 0 3000x2000x24" node test/app/screenshot.ts
 */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { openStore } from "../../profiles/store.ts";
import { root } from "../../scripts/set-up/tools.ts";
import { recordedRun, recordedRunNames } from "../fixtures/recorded-runs.ts";
import { launchApp, storeIn } from "./launch.ts";

const folder = mkdtempSync(join(tmpdir(), "kenaz-screenshot-"));
const recordings = recordedRunNames().map((name) => recordedRun(name, join(folder, "user-data", "examples")));
const shown = recordings.find(({ run }) => run.backend === "cuda" && run.path.endsWith("kmeans.fut"));
if (!shown) throw new Error("test/fixtures/ has no CUDA run of kmeans.fut.");

const store = openStore(storeIn(folder));
// The app opens on the latest run of its example.
for (const recording of [...recordings.filter((other) => other !== shown), shown]) store.add(recording);
store.close();
for (const { path, text } of shown.sources) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const app = await launchApp(folder, ["--force-device-scale-factor=2"]);
const { page } = app;
await app.resize(1480, 924);
await app.menu("theme-dark");

await page.getByRole("status").getByText("CUDA on").waitFor();
await page.getByRole("grid", { name: "Kernels" }).locator("tbody tr").first().click();
await page.locator(".cm-lit-line").first().waitFor();
await page.getByRole("figure").locator("svg").waitFor();
await page.getByRole("combobox", { name: "Device" }).and(page.locator(":enabled")).waitFor();
await page.screenshot({ path: join(root, "docs", "screenshot.png") });

await page.getByRole("tab", { name: "Timeline" }).click();
const tracks = page.getByRole("application", { name: "Timeline" });
await tracks.locator("canvas[data-is-drawn=true]").waitFor();
await tracks.press("Escape");
await tracks.blur();
await page.getByRole("grid", { name: "Activities" }).waitFor();
await page.getByRole("region", { name: "Profile" }).screenshot({ path: join(root, "docs", "timeline.png") });
await app.electron.close();
rmSync(folder, { recursive: true });
