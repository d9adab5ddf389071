import { expect, test } from "./session.ts";

const program = `-- ==
-- input { 2 } output { 4 }
-- input { 3 } output { 7 }

-- ==
-- entry: square
-- input { 5 } output { 25 }

def main (x: i32) = 2 * x
entry square (x: i32) = x * x
`;

test("entry points and test blocks are run, profiled and tested from the editor", async ({ kenaz }) => {
  kenaz.write("broken.fut", "-- ==\n-- input { 1 }\ndef main (x: i32) = y\n");
  await kenaz.start(kenaz.write("double.fut", program));
  const { page, panel, app } = kenaz;
  const action = (name: string) => kenaz.editor.getByRole("button", { name });
  const verdicts = () =>
    panel
      .getByRole("listbox", { name: "Cases" })
      .getByRole("img")
      .evaluateAll((icons) => icons.map((icon) => icon.ariaLabel));
  await kenaz.chooseDevice("C");

  await action("Test this block").first().click();
  await expect.poll(verdicts).toEqual(["passed", "failed", "not run"]);
  await expect(panel).toContainText(/6.*7|7.*6/);
  await kenaz.expectAccessible();

  await kenaz.replaceSource(program.replace("{ 7 }", "{ 6 }"));
  await panel.getByRole("button", { name: "Test All" }).click();
  await expect(panel).toContainText("3 passed · 1 failed");
  await panel.getByRole("option", { name: "broken.fut" }).click();
  await expect(kenaz.failure).toContainText("unknown name `y`");

  await action("Run this block").last().click();
  await expect(panel).toContainText("25i32");
  await kenaz.expectIdle();
  await action("Profile main").click();
  await expect(kenaz.status).toContainText("Run #2");
  await expect(page.getByRole("button", { name: /^Result/ })).toContainText("4i32");

  await app.menu("settings");
  await page.getByLabel("After saving").selectOption("run");
  await page.getByRole("button", { name: "Done" }).click();
  await app.menu("save");
  await expect(kenaz.status).toContainText("Run #3");

  await kenaz.replaceSource(
    "-- ==\n-- input { 3i64 }\ndef main (n: i64) = loop x = n while x != 0 do (x * x + 1) % 1000003 | 1\n",
  );
  await app.menu("test-file");
  await expect.poll(verdicts).toEqual(["running"]);
  await panel.getByRole("button", { name: "Stop" }).click();
  await expect.poll(verdicts).toEqual(["not run"]);
});
