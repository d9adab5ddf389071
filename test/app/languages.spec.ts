/** Kernels in OpenCL C and CUDA, and programs with a main. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./session.ts";

const scale = `#define FACTOR 2
kernel void scale(global const int *xs, global int *ys, int n) {
  int i = get_global_id(0);
  if (i < n) ys[i] = FACTOR * xs[i];
}
`;

test("a kernel gets a form, runs, is swept, and its mistakes are shown", async ({ kenaz }) => {
  await kenaz.start(kenaz.write("scale.cl", scale));
  const { page, panel } = kenaz;
  const field = (label) => panel.getByLabel(label, { exact: true });

  await test.step("the form is guessed, and saved when it is edited", async () => {
    await expect(kenaz.editor.locator(".tok-keyword").first()).toHaveText("kernel");
    await expect(field("Use of ys")).toHaveValue("output");
    await field("Block").fill("0");
    await expect(panel.getByRole("alert")).toContainText("it comes to 0");
    await field("Block").fill("4");
    await field("Value of n").fill("6");
    await field("Data of xs").fill("7");
    await field("FACTOR").fill("3");
    await expect(page.getByTestId("launch-summary")).toContainText("2 blocks of 4 threads");
    expect(JSON.parse(kenaz.read("scale.cl.launch.json"))).toMatchObject({
      macros: { FACTOR: "3" },
      kernels: { scale: { block: "4", arguments: { n: "6" } } },
    });
    await kenaz.expectAccessible();
  });

  await test.step("it runs, and shows its output", async () => {
    await kenaz.run(1);
    await expect(kenaz.rows("Kernels")).toContainText("scale");
    await kenaz.showTab("Output");
    await expect(panel).toContainText("[21i32, 21i32, 21i32, 21i32, 21i32, 21i32]");
  });

  await test.step("a sweep is drawn, and its fastest can be kept", async () => {
    await kenaz.showTab("Launch");
    await field("Sweep").fill("block=2,100000");
    await panel.getByRole("button", { name: "Run sweep" }).click();
    await expect(page.getByTestId("measured")).toHaveText("2 of 2 measured");
    await expect(panel.getByRole("figure", { name: "Time against block" })).toBeVisible();
    await expect(panel.getByRole("alert")).toContainText("a block has 100000 threads");
    await panel.getByRole("button", { name: "Keep in the form" }).click();
    await expect(field("Block")).toHaveValue("2");
  });

  await test.step("an error is marked as it is typed, and Check marks a bad access", async () => {
    await kenaz.replaceSource(scale.replace("xs[i]", "zs[i]"));
    await expect(kenaz.editor.locator(".cm-lintRange-error")).toHaveText("zs");
    await kenaz.replaceSource(scale.replace("xs[i]", "xs[i + 1]"));
    await page.getByRole("button", { name: "Check", exact: true }).click();
    await expect(kenaz.editor.locator(".cm-finding")).not.toHaveCount(0);
    await expect(panel).toContainText("scale.cl:4");
  });
});

test("a build command that came with a folder runs only once it is trusted", async ({ kenaz }) => {
  kenaz.write("own.c.launch.json", JSON.stringify({ build: "touch ran; cc own.c -o own", program: "own" }));
  await kenaz.start(kenaz.write("own.c", "int main(void) {\n  return nope;\n}\n"));
  await expect(kenaz.panel.getByLabel("Build command")).toHaveValue(/^touch/);
  await kenaz.answerDialogs({ button: "Cancel" });
  await kenaz.pressRun();
  await expect(kenaz.page.getByRole("alert")).toContainText("is not trusted");
  expect(existsSync(join(kenaz.folder, "ran"))).toBe(false);

  await kenaz.answerDialogs({ button: "Trust and Run" });
  await kenaz.pressRun();
  await expect(kenaz.failure.getByRole("button")).toHaveText("own.c:2");
});
