/** Remarks, the pass explorer, the fusion graph, captured values, the debugger and the reducer. */
import { chmodSync } from "node:fs";
import { expect, test } from "./session.ts";

const program = `def main (rows: [][]f32) (i: i64) =
  let roots = map (map f32.sqrt) rows
  let sums = map f32.sum roots
  let halves = map (/ 2) sums
  in halves[i] + f32.sum halves
`;

async function start(kenaz, text = program, values = "[[1, 4, 9], [16, -1, 25]] 0i64") {
  await kenaz.start(kenaz.write("sums.fut", text));
  await kenaz.chooseDevice("C");
  await kenaz.typeValues(values);
  return (name) => kenaz.panel.getByRole("radio", { name, exact: true }).click();
}

test("remarks follow typing, and passes and fusion can be explored", async ({ kenaz }) => {
  const show = await start(kenaz, program, "[[1, 4, 9]] 0i64");
  const { page, panel, editor } = kenaz;
  const checks = editor.locator(".cm-remark[title*='bounds are checked']");
  await expect(checks).toHaveCount(1);
  await kenaz.showTab("Compiler");
  await panel.getByRole("option", { name: /bounds are checked/ }).click();
  await expect(editor.locator(".cm-lit")).toHaveText("halves[i]");
  await kenaz.expectAccessible("#panel");
  await kenaz.replaceSource(program.replace("halves[i] + ", ""));
  await expect(checks).toHaveCount(0);

  await show("Fusion");
  const [before, after] = ["Before fusion", "After fusion"].map((name) => panel.getByRole("region", { name }));
  await expect(before).toContainText("6 operations");
  await expect(after).toContainText("2 operations");
  await before.getByRole("button", { name: /line 4/ }).click();
  await expect(after.locator(".kin")).toHaveCount(1);
  await expect(editor.locator(".cm-lit")).toHaveText("map (/ 2) sums");
  await kenaz.expectAccessible("#panel");

  await show("Passes");
  const ir = panel.getByRole("textbox", { name: "IR after the pass" });
  await panel.getByRole("button", { name: /^fuse/ }).first().click();
  await expect(ir.locator(".removed").first()).toBeVisible();
  await kenaz.expectAccessible("#panel");
  await editor.getByText("halves").first().click();
  await panel.getByLabel("Only the selected source").check();
  await expect(ir).toContainText("div(");
  await expect(ir).not.toContainText("sqrt");
  for (const box of await panel.getByLabel("Run fuse").all()) await box.uncheck();
  await panel.getByRole("button", { name: "Run this pass earlier" }).click();
  await panel.getByRole("button", { name: "Run both and compare" }).click();
  await expect(page.getByRole("tab", { name: "Compare", selected: true })).toBeVisible({ timeout: 60_000 });
  await expect(panel).toContainText(/split/i);
});

test("a click captures a binding, which is viewed and compared across back ends", async ({ kenaz }) => {
  const show = await start(kenaz);
  const { panel } = kenaz;
  const statistics = panel.getByTestId("statistics");
  await kenaz.showTab("Values");
  await kenaz.editor
    .getByText("roots")
    .first()
    .click({ position: { x: 65, y: 8 } });
  await expect(panel.getByRole("option", { selected: true, name: /main.roots/ })).toContainText("[2][3]f32");
  await expect(statistics).toContainText("From 1 to 5");
  await panel.getByRole("button", { name: "Next NaN or infinity" }).click();
  await expect(statistics).toContainText("at [1, 1]");
  await expect(panel.locator("td.found")).toHaveText("f32.nan");
  await kenaz.expectAccessible("#panel");
  await panel.getByLabel("Slice").fill("0, 1:");
  await expect(panel.locator("td")).toHaveText(["2.0", "3.0"]);
  await panel.getByLabel("Slice").fill("5");
  await expect(panel).toContainText("5 is outside 0:2");
  await panel.getByLabel("Slice").fill(":");

  for (const form of ["Line", "Histogram"]) {
    await show(form);
    await expect(panel.getByRole("figure").locator("path").first()).toBeAttached();
  }
  const pixel = (x, y) =>
    panel
      .locator("canvas")
      .evaluate((canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data], [x, y]);
  await show("Heat map");
  await expect.poll(() => pixel(2, 1)).toEqual([250, 230, 50, 255]);
  await show("Image");
  await expect.poll(() => pixel(0, 0)).toEqual([51, 51, 51, 255]);

  await kenaz.chooseDevice("OpenCL");
  await kenaz.typeValues("[[1, 4, 9], [16, -1, 36]] 0i64");
  await panel.getByRole("button", { name: "Capture", exact: true }).click();
  await panel.getByLabel("Minus").selectOption({ index: 1 });
  await expect(statistics).toContainText("1 differ");
  await panel.getByRole("button", { name: "Next difference" }).click();
  await expect(statistics).toContainText("at [1, 2]");
});

test("the debugger steps, evaluates and stops at a failure", async ({ kenaz }) => {
  await start(kenaz, program, "[[1, 4, 9]] 3i64");
  const { panel, app } = kenaz;
  const variables = panel.getByRole("table", { name: "Variables" });
  await kenaz.page.locator(".cm-breakpoint-gutter .cm-gutterElement").nth(-3).click();
  await app.menu("debug");
  await expect(panel.getByTestId("debug-state")).toHaveText("At a breakpoint");
  await expect(variables).toContainText("sums[1]f32[6.0]");
  await expect(kenaz.editor.locator(".cm-lit")).toHaveText("map (/ 2) sums");
  await kenaz.disturb();
  await panel.getByRole("button", { name: "Step over" }).click();
  await expect(variables).toContainText("halves");
  await panel.getByRole("button", { name: "Step back" }).click();
  await expect(variables).not.toContainText("halves");
  await panel.getByRole("button", { name: "Start or continue" }).click();
  await expect(panel.getByRole("alert")).toContainText("Index [3] out of bounds");
  await panel.getByLabel("Evaluate").fill("halves[0] * 10");
  await kenaz.page.keyboard.press("Enter");
  await expect(variables).toContainText("f3230.0");
  await kenaz.expectAccessible("#panel");
  await kenaz.editor.pressSequentially(" ");
  await expect(panel).toContainText("Not debugging");
});

test("a program that a C compiler gets wrong is reduced", async ({ kenaz }) => {
  const faulty = kenaz.write(
    "faulty-cc",
    `#!/bin/sh\nfor a; do case $a in */program.c) sed -i 's/ ^ / | /' "$a";; esac; done\nexec cc "$@"\n`,
  );
  chmodSync(faulty, 0o755);
  kenaz.env = { CC: faulty };
  const show = await start(kenaz, "def idle = 1i8\ndef main (x: i32) = x ^ 5\n", "7");
  await kenaz.showTab("Debug");
  await show("Reduce");
  await kenaz.panel.getByRole("button", { name: "Reduce the program" }).click();
  await expect(kenaz.panel.locator("pre")).toHaveText(/^def main \(?x.*\^/, { timeout: 90_000 });
  await kenaz.expectAccessible("#panel");
});
