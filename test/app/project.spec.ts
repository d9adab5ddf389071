import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./session.ts";

test("a project is browsed, searched, split and found again as it was left", async ({ kenaz }) => {
  kenaz.write("project/main.fut", 'import "parts/sum"\r\ndef main (xs: []i32) = total xs\r\n');
  kenaz.write("project/parts/sum.fut", "def total = i32.sum\ndef totals = map total\n");
  kenaz.write("project/build/made.fut", "def total = 0\n");
  kenaz.write("project/.gitignore", "build/\n");
  kenaz.write("other/alone.fut", "def main = 1i32\n");
  await kenaz.start(join(kenaz.folder, "project"));
  const tree = () => kenaz.page.getByRole("tree", { name: "Files" }).getByRole("treeitem");
  const side = (name: string) => kenaz.page.getByRole("region", { name, exact: true });
  const { page, app, editor } = kenaz;

  await test.step("the welcome page and the tree", async () => {
    await expect(side("Welcome")).toContainText("All-pairs gravity");
    await kenaz.expectAccessible();
    await expect(tree()).toHaveText(["parts", "main.fut"]);
    await tree().first().press("ArrowRight");
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await expect(editor).toContainText("def totals");
    kenaz.write("project/parts/new.fut", "");
    await expect(tree()).toHaveText(["parts", "new.fut", "sum.fut", "main.fut"]);
    await kenaz.answerDialogs({ path: join(kenaz.folder, "project/moved.fut") });
    await tree().nth(1).press("F2");
    await expect(tree()).toHaveText(["parts", "sum.fut", "main.fut", "moved.fut"]);
    expect(existsSync(join(kenaz.folder, "project/moved.fut"))).toBe(true);
  });

  await test.step("find and replace across files", async () => {
    await app.menu("find-in-files");
    await page.getByLabel("Regular expression").click();
    await page.getByLabel("Find in files").fill("(");
    await expect(page.getByRole("search")).toContainText("Invalid regular expression");
    await page.getByLabel("Find in files").fill("(tot)al");
    await expect(page.getByRole("search")).toContainText("4 matches in 2 files");
    await page.getByLabel("Whole word").click();
    await page.getByLabel("Replace with").fill("$1s");
    await expect(page.getByRole("listbox", { name: "Matches" }).locator("ins")).toHaveText(["tots", "tots", "tots"]);
    await kenaz.expectAccessible();
    await page.getByLabel("Replace all").click();
    await expect(editor).toContainText("def totals = map tots");
    await kenaz.choose(">save all");
    await expect
      .poll(() => kenaz.read("project/main.fut"))
      .toBe('import "parts/sum"\r\ndef main (xs: []i32) = tots xs\r\n');
  });

  await test.step("a file that changes on disk while it has unsaved text", async () => {
    await kenaz.replaceSource("-- mine");
    kenaz.write("project/parts/sum.fut", "-- theirs");
    await page.getByRole("button", { name: "Load Theirs" }).click();
    await expect(editor).toHaveText("-- theirs");
    await app.menu("undo");
    await expect(editor).toHaveText("-- mine");
    kenaz.write("project/parts/sum.fut", "-- theirs again");
    await page.getByRole("button", { name: "Keep Mine" }).click();
    await app.menu("save");
    await expect.poll(() => kenaz.read("project/parts/sum.fut")).toBe("-- mine");
    rmSync(join(kenaz.folder, "project/parts/sum.fut"));
    await page.getByRole("button", { name: "Save It Again" }).click();
    await expect(page.getByRole("alert")).toBeHidden();
    expect(kenaz.read("project/parts/sum.fut")).toBe("-- mine");
  });

  await test.step("a split shows one file twice, or two", async () => {
    await page.getByRole("button", { name: "Split the editor" }).click();
    await page.keyboard.type(" too");
    await expect(editor).toHaveText(["-- mine too", "-- mine too"]);
    await kenaz.choose("moved");
    await expect(side("Second editor").getByRole("tab")).toHaveText(["sum.fut unsaved", "moved.fut"]);
    await app.menu("focus-other-side");
    await kenaz.choose("main");
    await kenaz.choose(":2:5");
  });

  await test.step("settings, and Vim keys", async () => {
    await app.menu("settings");
    await page.getByLabel("Vim keys").check();
    await page.getByLabel("Format on save").check();
    await page.getByLabel("Font size").selectOption("16 px");
    await kenaz.expectAccessible();
    await page.keyboard.press("Escape");
    await expect(side("Editor")).toContainText("--NORMAL--");
    await page.keyboard.type("cwfirst  ");
    await page.keyboard.press("Escape");
    await page.keyboard.type(":w\n");
    await expect.poll(() => kenaz.read("project/main.fut")).toContain("def first (xs");
    await page.keyboard.type("0w");
    await app.menu("toggle-inspector");
    await expect(side("Generated code")).toBeHidden();
  });

  await test.step("the layout is restored", async () => {
    await kenaz.restart();
    await expect(side("Second editor").getByRole("tab")).toHaveText(["sum.fut unsaved", "moved.fut"]);
    await expect(side("Editor").getByRole("tab", { selected: true })).toHaveText("main.fut");
    await expect(kenaz.page.getByText("Ln 2, Col 5")).toBeVisible();
    await expect(kenaz.editor.first()).toHaveCSS("font-size", "16px");
    await expect(side("Generated code")).toBeHidden();
  });

  await test.step("other projects, recent ones and the gallery", async () => {
    await kenaz.answerDialogs({ path: join(kenaz.folder, "other") });
    await kenaz.app.menu("open-folder");
    await expect(tree()).toHaveText(["alone.fut"]);
    await expect(kenaz.editor.first(), "unsaved text stays open").toHaveText("-- mine too");
    await kenaz.choose(">open recent /project");
    await expect(tree().last()).toHaveText("moved.fut");
    await kenaz.app.menu("welcome");
    await kenaz.page.getByRole("button", { name: /^nbody/ }).click();
    await expect(kenaz.page).toHaveTitle("nbody.fut – Kenaz");
  });
});
