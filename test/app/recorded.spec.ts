/** Runs recorded on real GPUs, so that their views are tested without one. */
import { formatBytes, formatDuration } from "../../profiles/format.ts";
import { openStore } from "../../profiles/store.ts";
import { recordedRun, recordedRunNames } from "../fixtures/recorded-runs.ts";
import { storeIn } from "./launch.ts";
import { expect, test } from "./session.ts";

for (const name of recordedRunNames()) {
  test(`${name}: kernels, source, PTX and memory of a run from another machine`, async ({ kenaz }) => {
    const recording = recordedRun(name);
    const store = openStore(storeIn(kenaz.folder));
    store.add(recording);
    store.close();
    const { device, kernels, peakBytes } = recording.run;
    const costliest = kernels.find(({ sources }) => sources.length > 0);
    const [{ file, line }] = costliest.sources;

    await kenaz.start();
    const { page } = kenaz;
    await kenaz.runs.click();
    await expect(kenaz.status).toContainText(device);
    const rows = kenaz.rows("Kernels");
    await expect(rows.locator("td:nth-child(1)")).toHaveText(kernels.map(({ name }) => name));
    await expect(rows.locator("td:nth-child(4)")).toHaveText(kernels.map(({ totalUs }) => formatDuration(totalUs)));

    await rows.nth(kernels.indexOf(costliest)).click();
    const sourceLine = recording.sources.find(({ path }) => path === file).text.split("\n")[line - 1];
    await expect(page.getByText("as recorded, read-only")).toBeVisible();
    await expect(kenaz.editor.locator(".cm-activeLine")).toHaveText(sourceLine);

    const { title } = recording.code.find(({ language }) => language === "ptx");
    await kenaz.showTab(title);
    const lit = page.getByRole("textbox", { name: title }).locator(".cm-lit-line").first();
    await expect(lit).toContainText(`.entry ${costliest.name}(`);
    await expect(lit).toBeInViewport();

    await kenaz.showTab("Memory");
    const chart = page.getByRole("figure", { name: "Live memory over time" });
    await expect(chart).toContainText(`peak ${formatBytes(peakBytes)}`);
  });
}
