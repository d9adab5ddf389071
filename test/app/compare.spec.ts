import { readdirSync } from "node:fs";
import { delimiter } from "node:path";
import { timedAlike } from "../../profiles/compare/timed-alike.ts";
import { formatDuration } from "../../profiles/format.ts";
import { openStore } from "../../profiles/store.ts";
import { storeIn } from "./launch.ts";
import { expect, test } from "./session.ts";

const waves = (operation) =>
  [
    "-- ==",
    "-- random input { [1000]f32 }",
    "def main (xs: []f32) =",
    `  let ys = map (\\x -> f32.${operation} x * 2) xs`,
    "  in f32.sum ys",
    "",
  ].join("\n");

async function tick(page, list, ...names) {
  await page.getByRole("button", { name: new RegExp(`^${list} `) }).click();
  for (const name of names) await page.getByRole("checkbox", { name, exact: true }).check();
  await page.keyboard.press("Escape");
}

test("a compiler with a pass switched off, its waterfall, and diffs of source, IR and kernel code", async ({
  kenaz,
}) => {
  await kenaz.start(kenaz.write("waves.fut", waves("sin")));
  const { page, panel } = kenaz;
  const compiler = page.getByRole("combobox", { name: "Compiler" });
  await compiler.selectOption({ label: "Add or remove…" });
  const dialog = page.getByRole("dialog", { name: "Compilers" });
  await dialog.getByLabel("Name").fill("absent");
  await dialog.getByLabel("Command").fill("/no/such/compiler");
  await dialog.getByRole("button", { name: "Add" }).click();
  await expect(dialog.getByRole("alert")).toHaveText("There is no program /no/such/compiler.");
  await dialog.getByRole("button", { name: "unfused" }).click();
  await dialog.getByRole("button", { name: "Add" }).click();
  await expect(dialog.getByRole("row", { name: /^unfused Kenaz/ })).toBeVisible();
  await dialog.getByRole("button", { name: "Done" }).click();

  await kenaz.chooseDevice("C");
  await compiler.selectOption("unfused");
  await kenaz.replaceSource(`-- Unsaved.\n${waves("cos")}`);
  await kenaz.run(1);
  await compiler.selectOption("kenaz");
  await kenaz.replaceSource(waves("sin"));
  await kenaz.run(2);

  await kenaz.showTab("Compare");
  await expect(panel.getByRole("note")).toHaveText("The results differ.");
  await expect(kenaz.rows("Kernels compared")).toHaveText([/^main_reduce_L5.*fused 2 → 1/]);
  await expect(page.getByRole("figure", { name: "Where the difference came from" })).toContainText(
    /Before, #1.*main_reduce_L5.*After, #2/,
  );
  await kenaz.rows("Kernels compared").click();
  await expect(kenaz.editor.locator(".cm-activeLine")).toContainText("f32.sum");

  const changed = (side) => page.getByRole("textbox", { name: `Code ${side}` }).locator(".cm-changedLine");
  for (const view of ["Source", "IR"]) {
    await panel.getByRole("radio", { name: view }).click();
    await expect(changed("before").filter({ hasText: "cos" }).first()).toBeAttached();
    await expect(changed("after").filter({ hasText: "sin" }).first()).toBeAttached();
  }
  await panel.getByRole("radio", { name: "Kernel code" }).click();
  await expect(changed("before").filter({ hasText: "kz_allocate" }).first()).toBeInViewport();
  await panel.getByRole("radio", { name: "PTX" }).click();
  await expect(panel).toContainText("Neither run has PTX.");

  await panel.getByRole("radio", { name: "Times" }).click();
  await panel.getByRole("button", { name: "Swap the runs" }).click();
  await expect(kenaz.rows("Kernels compared")).toHaveText([/split 1 → 2/]);
});

test("a sweep is stopped, resumed after a restart, and drawn by kernel", async ({ kenaz }) => {
  await kenaz.start(kenaz.write("waves.fut", waves("sin")));
  await kenaz.chooseDevice("C");
  await kenaz.showTab("Matrix");
  await kenaz.panel.getByLabel("Sizes").fill("many");
  await kenaz.panel.getByRole("button", { name: "Run matrix" }).click();
  await expect(kenaz.page.getByRole("alert")).toContainText('"many" is not a size');
  await kenaz.panel.getByLabel("Sizes").fill("1e4..1e7");
  await kenaz.panel.getByRole("button", { name: "Run matrix" }).click();
  await kenaz.status.filter({ hasText: /^Row [234] of 4/ }).waitFor();
  await kenaz.panel.getByRole("button", { name: "Stop" }).click();
  await expect(kenaz.panel.getByRole("button", { name: "Resume" })).toBeEnabled();

  await kenaz.restart();
  await kenaz.showTab("Matrix");
  await expect(kenaz.page.getByTestId("measured")).toHaveText(/^[123] of 4/);
  await kenaz.panel.getByRole("button", { name: "Resume" }).click();
  await expect(kenaz.page.getByTestId("measured")).toHaveText("4 of 4 measured");
  const growth = kenaz.panel.getByRole("group", { name: "Growth" }).getByRole("button");
  await expect(growth).toHaveText([/Total\s*n-?\d/, /main_reduce_L5\s*n-?\d/]);
  await expect(kenaz.page.getByRole("figure", { name: "Time against size" })).toContainText("10 M");
  await growth.last().click();
  await expect(kenaz.status).toContainText("Run #4");
  await expect(kenaz.editor.locator(".cm-activeLine")).toContainText("f32.sum");
});

test("two long inputs that begin alike are told apart, in the toolbar and in a matrix", async ({ kenaz }) => {
  const block = (last) => `-- input { [${"1, ".repeat(60)}${last}] }\n`;
  await kenaz.start(kenaz.write("long.fut", `-- ==\n${block(2)}${block(3)}def main (xs: []i32) = last xs\n`));
  await kenaz.page.getByLabel("Input source").selectOption({ index: 1 });
  await expect(kenaz.page.getByLabel("Input values")).toHaveValue(/3\]$/);
  await kenaz.showTab("Matrix");
  await kenaz.panel.getByRole("button", { name: /^Inputs / }).click();
  await expect(kenaz.panel.getByRole("checkbox", { name: /^\[1, 1/ })).toHaveCount(2);
});

test("Kenaz against two releases of Futhark, kernel by kernel", async ({ kenaz }) => {
  const folder = process.env.KENAZ_TEST_FUTHARK;
  test.skip(!folder, "KENAZ_TEST_FUTHARK names no folder of releases");
  const releases = readdirSync(folder).filter((name) => name.startsWith("futhark-"));
  expect(releases).toHaveLength(2);
  const { PATH } = process.env;
  process.env.PATH = folder + delimiter + PATH;
  await kenaz.start(
    kenaz.write(
      "squares.fut",
      "-- ==\n-- random input { [100000]i32 }\ndef main (xs: []i32) =\n  map (\\x -> x * x + 1) xs\n",
    ),
  );
  process.env.PATH = PATH;
  const { page, panel } = kenaz;
  await kenaz.chooseDevice("OpenCL");
  await kenaz.showTab("Matrix");
  await tick(page, "Compilers", ...releases);
  await panel.getByRole("button", { name: "Run matrix" }).click();
  await expect(page.getByTestId("measured")).toHaveText("3 of 3 measured", { timeout: 150_000 });
  expect(await kenaz.failure.allTextContents()).toEqual([]);

  const store = openStore(storeIn(kenaz.folder));
  const runs = timedAlike(
    [1, 2, 3].map((id) => store.get(id)),
    store,
  );
  store.close();
  expect(runs.map((run) => run?.toolchain)).toEqual(["kenaz", ...releases]);
  expect(runs.map(({ code }) => code[0].kind)).toEqual(Array(3).fill("device"));
  expect(new Set(runs.map(({ resultHash }) => resultHash)).size).toBe(1);
  expect(runs.map(({ kernels }) => kernels.map(({ kind, launches }) => [kind, launches]))).toEqual(
    Array(3).fill([["map", 1]]),
  );

  const times = runs.map(({ kernels }) => formatDuration(kernels[0].totalUs));
  const chart = page.getByRole("figure", { name: "Time per kernel in each column" });
  for (const text of ["kenaz", ...releases, ...times]) await expect(chart).toContainText(text);
  await expect(kenaz.rows("Kernels across").locator("td")).toHaveText([/^main_map_L4/, ...times]);

  await panel.getByRole("table", { name: "Matrix" }).getByRole("button").last().click();
  await expect(kenaz.status).toContainText("Run #3");
  await kenaz.rows("Kernels across").click();
  await expect(kenaz.editor.locator(".cm-lit").first()).toBeVisible();
  await kenaz.showTab("Compare");
  await expect(kenaz.rows("Kernels compared")).toHaveText([new RegExp(`^${runs[2].kernels[0].name}(?!.*guess)`)]);
});
