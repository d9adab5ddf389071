/** The code panes, edited kernels, dumped files, Check, and tracing another program. */
import { join } from "node:path";
import { buildScale } from "../tracers/programs.ts";
import { expect, test } from "./session.ts";

const roots = `def main (xs: []f32) =
  let ys = map (\\x -> f32.sqrt x) xs
  in map (* 3) ys
`;

test("code panes follow the cursor and each other, and edited kernels run", async ({ kenaz }) => {
  await kenaz.start(kenaz.write("roots.fut", roots));
  const { page } = kenaz;
  const code = (title) => page.getByRole("textbox", { name: title, exact: true });
  const focused = (title) => code(title).locator(".cm-focus-line");
  await kenaz.chooseDevice("OpenCL");
  await kenaz.typeValues("[4, 9]");
  await kenaz.run(1);

  await test.step("the cursor lights the IR and the kernel", async () => {
    await expect(code("OpenCL C")).toContainText("__kernel");
    await kenaz.editor.getByText("sqrt").click();
    await expect(focused("OpenCL C").filter({ hasText: "sqrt_f32" }).first()).toBeInViewport();
    await kenaz.showTab("IR");
    await expect(focused("IR").first()).toContainText("sqrt");
  });

  await test.step("machine code has an instruction mix, and lights the source and the other pane", async () => {
    await kenaz.showTab("OpenCL C");
    await page.getByRole("button", { name: "Add a second pane" }).click();
    const second = page.getByRole("region", { name: "More generated code" });
    await expect(second.getByRole("list", { name: "Instruction mix" })).toContainText(/control \d/);
    await second.getByRole("tab", { name: "For AMD" }).click();
    await expect(second.getByRole("list", { name: "Instruction mix" })).toContainText(/\d+ vector registers/);
    await kenaz.editor.getByText("def").click();
    await second.getByRole("button", { name: "Find in this code" }).click();
    await page.keyboard.type("v_sqrt_f32");
    await page.keyboard.press("Enter");
    await expect(kenaz.editor.locator(".cm-lit").first()).toHaveText("f32.sqrt x");
    await expect(focused("OpenCL C")).toContainText("sqrt_f32");
    await page.getByRole("button", { name: "Close the second pane" }).click();
  });

  await test.step("an edited kernel makes a new run", async () => {
    await page.getByRole("button", { name: "Edit and run" }).click();
    await code("Edited OpenCL C").press("ControlOrMeta+f");
    await page.keyboard.type("* 3.0f");
    await page.getByRole("textbox", { name: "Replace", exact: true }).pressSequentially("* 5.0f");
    await page.getByRole("button", { name: "replace all" }).click();
    await page.getByRole("button", { name: "Run edited" }).click();
    await expect(kenaz.status).toContainText("Run #2");
    await expect(kenaz.runs.first()).toContainText("edited");
    await kenaz.showTab("Output");
    await expect(kenaz.panel).toContainText("[10.0f32, 15.0f32]");
    await page.getByRole("button", { name: "Close", exact: true }).click();
  });

  await test.step("edits are not closed unasked after the pane was hidden, and closing spoils no run", async () => {
    await page.getByRole("button", { name: "Edit and run" }).click();
    await code("Edited OpenCL C").press("ControlOrMeta+End");
    await page.keyboard.type(" ");
    for (const isShown of [false, true]) {
      await kenaz.app.menu("toggle-inspector");
      await expect(code("Edited OpenCL C")).toBeVisible({ visible: isShown });
    }
    await page.getByRole("button", { name: "Close", exact: true }).click();
    const buttons = page.getByRole("button", { name: /^(Run edited|Discard changes)$/ });
    await expect(buttons).toHaveCount(2);
    await buttons.evaluateAll((both) => both.forEach((button) => button.click()));
    await expect(kenaz.status).toContainText("Run #3");
  });

  await test.step("a dumped file opens, unless it is cut short", async () => {
    const ptx = ".version 8.0\n.target sm_90\n.visible .entry idle(\n)\n{\n\tbar.sync 0;\n\tret;\n}\n";
    await kenaz.answerDialogs({ path: kenaz.write("cut.ptx", ptx.slice(0, -6)) });
    await kenaz.app.menu("open-code");
    await expect(page.getByRole("alert")).toContainText("cut.ptx is PTX that was cut short");
    await kenaz.answerDialogs({ path: kenaz.write("idle.ptx", ptx) });
    await kenaz.app.menu("open-code");
    await expect(page.getByRole("list", { name: "Instruction mix" })).toContainText("barrier and shuffle 1");
  });
});

test("Check puts an invalid access on its line, and shows a strided buffer", async ({ kenaz }) => {
  const source = `def main (m: [][]f32) (xs: []i32) =
  (map (\\i -> #[unsafe] xs[i + 1]) (indices xs),
   map (\\row -> #[sequential] f32.sum row) m)
`;
  await kenaz.start(kenaz.write("past.fut", source));
  const { page } = kenaz;
  await kenaz.chooseDevice("OpenCL");
  await kenaz.typeValues(`${JSON.stringify(Array(32).fill(Array(40).fill(1)))} [1, 2, 3]`);
  await page.getByRole("button", { name: "Check", exact: true }).click();

  const finding = page.getByRole("listbox", { name: "Findings" }).getByRole("option");
  await expect(finding).toContainText(/Invalid read of size 4.*first by thread 2\s+past.fut:2:/);
  await expect(kenaz.editor.locator(".cm-line").nth(1)).toContainText("invalid access");
  await finding.click();
  await expect(kenaz.editor.locator(".cm-activeLine")).toContainText("#[unsafe]");
  await expect(kenaz.rows("Access patterns").first()).toContainText("strided by 160 B");
  await expect(kenaz.panel.getByRole("figure")).toContainText("using 12.5% of each sector");
});

test("another program is traced, with its kernels, output and code", async ({ kenaz }) => {
  const program = buildScale(join(kenaz.folder, "scale it"));
  await kenaz.start();
  const { page } = kenaz;
  await page.getByRole("button", { name: "Trace a program" }).click();
  await kenaz.answerDialogs({ path: program });
  await page.getByRole("button", { name: "Browse…" }).click();
  await expect(page.getByLabel("Command", { exact: true })).toHaveValue("./scale\\ it");
  await page.getByRole("button", { name: "Trace", exact: true }).click();

  await expect(kenaz.rows("Kernels")).toContainText(/twice\s*3/);
  await expect(page.getByTestId("headline")).toContainText("traced");
  await kenaz.rows("Kernels").click();
  await expect(page.getByRole("textbox", { name: "OpenCL C" }).locator(".cm-lit-line")).toHaveCount(3);
  await kenaz.showTab("Output");
  await expect(page.getByRole("region", { name: "Results" })).toHaveText("40");
});
