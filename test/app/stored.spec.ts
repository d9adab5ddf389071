/** History, labels, files in and out, and tuning. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { openStore } from "../../profiles/store.ts";
import { addHistory } from "../exchange/histories.ts";
import { storeIn } from "./launch.ts";
import { expect, test } from "./session.ts";

async function startWithHistory(kenaz) {
  const store = openStore(storeIn(kenaz.folder));
  const run = addHistory(
    store,
    [
      { runs: 4, factor: 3 },
      { runs: 4, factor: 1 },
    ],
    kenaz.folder,
  );
  store.close();
  await kenaz.start(kenaz.write("kmeans.fut", run.text));
  await expect(kenaz.status).toContainText("Run #8");
  return run;
}

test("History marks a step, names its kernel and leads to the comparison; runs are labelled and deleted", async ({
  kenaz,
}) => {
  const { kernels } = await startWithHistory(kenaz);
  const { page } = kenaz;
  await kenaz.showTab("History");
  await expect(page.getByRole("figure", { name: "Time over runs" })).toContainText("× faster");
  await expect(kenaz.rows("Steps")).toHaveText([new RegExp(`#5.*× faster.*new source.*${kernels[0].name}`)]);
  await page.getByRole("radio", { name: "Commits" }).click();
  await page.getByRole("radio", { name: "Each kernel" }).click();
  await expect(page.getByRole("figure", { name: "Kernel times over commits" })).toContainText("cccccc1");
  await expect(kenaz.rows("Kernels over time").filter({ hasText: "× faster at cccccc1" })).toHaveText([
    new RegExp(kernels[0].name),
  ]);
  await page.getByRole("radio", { name: "Runs" }).click();
  await page.getByRole("radio", { name: "Total" }).click();
  await expect(page.getByRole("figure", { name: "Time over runs" })).toContainText("#8");

  await kenaz.runs.filter({ hasText: "#2" }).click({ button: "right" });
  const dialog = page.getByRole("dialog", { name: "Run #2" });
  await dialog.getByLabel("Name").fill("7");
  await dialog.getByLabel("Tags").fill("slow, v1");
  await dialog.getByLabel("Pin as the baseline").check();
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog.getByRole("alert")).toContainText("already means a run");
  await kenaz.expectAccessible();
  await dialog.getByLabel("Name").fill("<b>first</b>");
  await dialog.getByLabel("Name").press("Enter");
  await expect(page.getByTestId("headline")).toContainText("faster than #2");
  await expect(page.getByRole("figure", { name: "Time over runs" })).toContainText("baseline #2");

  const search = page.getByRole("searchbox", { name: "Search runs" });
  await search.fill("tag:v1");
  await expect(kenaz.runs).toHaveText([/#2.*<b>first<\/b>.*slow.*v1/s]);
  await search.fill("");
  await kenaz.runs.filter({ hasText: "#8" }).press("Delete");
  await expect(kenaz.status).toContainText("Run #7");
  await expect(kenaz.runs).toHaveCount(7);
  await kenaz.expectAccessible();
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(kenaz.status).toContainText("Run #8");
  await expect(kenaz.runs).toHaveCount(8);

  await kenaz.rows("Steps").click();
  await expect(page.getByRole("tab", { name: "Compare", selected: true })).toBeVisible();
  await expect(page.getByTestId("headline")).toContainText("faster than #4");
});

test("runs and charts are exported, files are imported, and a damaged one is refused", async ({ kenaz }) => {
  const { kernels } = await startWithHistory(kenaz);
  const { page, app } = kenaz;
  expect(`${await kenaz.saved("a.csv", () => app.menu("export-csv"))}`).toContain(`\n${kernels[0].name},`);
  expect(`${await kenaz.saved("a.html", () => app.menu("export-comparison"))}`).toContain(
    "Run #8 compared with Run #7",
  );
  await kenaz.saved("a.json", () => app.menu("export-perfetto"));
  const file = await kenaz.saved("a.kenaz", () => app.menu("export-kenaz"));

  await kenaz.showTab("History");
  await expect(page.getByRole("figure", { name: "Time over runs" })).toContainText("#8");
  const saveAs = (format) => () => page.getByRole("button", { name: `Save as ${format}: Time over runs` }).click();
  const svg = `${await kenaz.saved("a.svg", saveAs("SVG"))}`;
  expect(svg).toMatch(/^<svg.*× faster/s);
  expect(svg).not.toContain("var(");
  const png = await kenaz.saved("a.png", saveAs("PNG"));
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual([
    "PNG",
    2 * Number(/width="(\d+)"/.exec(svg)[1]),
  ]);

  await kenaz.showTab("Kernels");
  await page.getByRole("radio", { name: "Flame", exact: true }).click();
  const flame = await kenaz.saved("flame.svg", () =>
    page.getByRole("button", { name: "Save as SVG: Flame graph" }).click(),
  );
  expect(`${flame}`).toMatch(/<rect [^>]*fill="rgb.*>main /);

  async function importing(path) {
    await kenaz.answerDialogs({ path });
    await page.getByRole("button", { name: "Import runs" }).click();
  }
  await importing(kenaz.write("cut.kenaz", file.subarray(0, 999)));
  await expect(page.getByRole("alert")).toContainText("damaged or cut short");
  await importing(join(kenaz.folder, "a.json"));
  await expect(kenaz.status).toContainText("Run #9");
  await kenaz.showTab("Kernels");
  await expect(kenaz.rows("Kernels")).toHaveCount(kernels.length);
  await importing(join(import.meta.dirname, "../fixtures/imports/futhark-0.25.32.json"));
  await expect(page.getByText("Imported 4 runs")).toBeVisible();
  await kenaz.runs.filter({ hasText: "#11" }).click();
  await kenaz.showTab("Kernels");
  await expect(kenaz.rows("Kernels").first()).toContainText("main.scan_stage1_5713");
});

test("Tune searches the toolbar's input, and shows and removes the tuning file", async ({ kenaz }) => {
  const program = kenaz.write(
    "rows.fut",
    "-- ==\n-- random input { [64][700]i32 }\ndef main (rows: [][]i32) = map i32.sum rows\n",
  );
  const file = kenaz.write("rows.fut.tuning", "another_entry=5\n");
  await kenaz.start(program);
  const { page } = kenaz;
  await kenaz.chooseDevice("OpenCL");
  await kenaz.showTab("Tune");
  await expect(page.getByRole("checkbox", { name: "[64][700]i32" })).toBeChecked();
  await page.getByRole("button", { name: "Tune", exact: true }).click();
  await expect(kenaz.rows("Tuned inputs")).toHaveText([/\[64\]\[700\]i32.*s.*×/], { timeout: 100_000 });
  await expect(page.getByRole("figure", { name: "The search" })).toContainText("default");
  await expect(kenaz.rows("Parameters").first()).toContainText("main.");
  await expect(page.getByRole("region", { name: "Tuning file" })).toContainText("another_entry=5");
  await kenaz.expectAccessible();
  await kenaz.answerDialogs({ button: "Delete" });
  await page.getByRole("button", { name: "Remove" }).click();
  await expect.poll(() => existsSync(file)).toBe(false);
});
