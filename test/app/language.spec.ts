import { expect, test } from "./session.ts";

const shapes = "type point = {x: f32, y: f32}\n\n-- | Twice <b>as</b> *much*.\ndef twice (x: f32) = 2 * x\n";
const main = 'import "shapes"\n\ndef main (p: point) =\n  let far = twice p.x\n  in far\n';

test("a key goes straight into the text, and brackets still close", async ({ kenaz }) => {
  await kenaz.start(kenaz.write("typed.fut", "def main = "));
  await kenaz.editor.press("End");
  await kenaz.page.evaluate(() => addEventListener("input", () => (window.browserEdited = true)));
  await kenaz.page.keyboard.type("(1 + 2) * 3");
  await expect(kenaz.editor).toHaveText("def main = (1 + 2) * 3");
  expect(await kenaz.page.evaluate(() => window.browserEdited)).toBeUndefined();
});

test("a problem's tooltip stays while the program is checked again, and its fix still applies", async ({ kenaz }) => {
  kenaz.write("other.fut", "def one = 1i32\n");
  await kenaz.start(kenaz.write("typo.fut", 'import "other"\ndef main (x: i32) = let idle = 2i32 in x + one\n'));
  const { page, editor } = kenaz;
  await expect(page.getByRole("tab", { name: "Problems 1" })).toBeVisible();
  await expect(editor.getByRole("button", { name: "Run main" })).toBeVisible();
  await editor.locator(".cm-lintRange-warning").hover();
  const fix = page.locator(".cm-tooltip").getByRole("button", { name: /Rename to _idle/ });
  await expect(fix).toBeVisible();
  kenaz.write("other.fut", "def one = let spare = 2i32 in 1i32\n");
  await expect(page.getByRole("tab", { name: "Problems 2" })).toBeVisible();
  await fix.click();
  await expect(editor).toContainText("let _idle =");
});

test("the editor knows the language", async ({ kenaz }) => {
  kenaz.write("shapes.fut", shapes);
  await kenaz.start(kenaz.write("main.fut", main));
  const { page, editor, app } = kenaz;
  const { keyboard } = page;
  const tooltip = page.locator(".cm-tooltip");
  const completions = page.getByRole("listbox", { name: "Completions" }).getByRole("option");
  const line = editor.locator(".cm-activeLine");

  await test.step("inlay hints", async () => {
    await expect(editor.locator(".cm-hint")).toHaveCount(2);
    await expect(editor.locator(".cm-hint").last()).toHaveAttribute("data-label", ": f32");
  });

  await test.step("hover, by pointer and by key, with a comment's markup left as text", async () => {
    await editor.locator(".tok-definition", { hasText: "main" }).hover();
    await expect(tooltip).toHaveText("def main (p: {x: f32, y: f32}) : f32");
    await page.mouse.move(0, 0);
    await kenaz.choose(":4:14");
    await app.menu("describe");
    await expect(tooltip).toHaveText("def twice (x: f32) : f32Twice <b>as</b> much.");
    await kenaz.expectAccessible();
  });

  await test.step("definitions, and the way back", async () => {
    await app.menu("go-to-definition");
    await expect(line).toHaveText("def twice (x: f32) = 2 * x");
    await app.menu("go-back");
    await expect(line).toHaveText("  let far = twice p.x");
  });

  await test.step("completion and signature help in half-typed code", async () => {
    await keyboard.press("End");
    await keyboard.type("\nlet near = f32.ma");
    await expect(completions.first()).toContainText("mad");
    await keyboard.type("x ");
    await expect(tooltip.locator("mark")).toHaveText("(_: f32)");
    await keyboard.type("far p.");
    await expect(completions).toHaveText([/^x/, /^y/]);
    await kenaz.expectAccessible();
    await completions.last().click();
    await expect(line).toHaveText("  let near = f32.max far p.y");
  });

  await test.step("quick fixes, from the tooltip and from the keyboard", async () => {
    await expect(editor.locator(".cm-lintRange")).toHaveText("near");
    await editor.locator(".cm-lintRange-warning").hover();
    await tooltip.getByRole("button", { name: /Rename to _near/ }).click();
    await expect(editor).toContainText("let _near =");
    await kenaz.replaceSource(main.replace("twice", "twise"));
    await expect(editor.locator(".cm-lintRange-error")).toHaveText("twise");
    await app.menu("go-to-problem");
    await app.menu("quick-fix");
    await completions.getByText("Change to twice").click();
    await expect(line).toHaveText("  let far = twice p.x");
  });

  await test.step("references and rename across files", async () => {
    await kenaz.choose(":4:14");
    await app.menu("go-to-references");
    await expect(page.getByRole("search")).toContainText("2 references to twice in 2 files");
    async function renameTo(name) {
      await app.menu("rename");
      await page.getByLabel("Rename twice to").fill(name);
      await keyboard.press("Enter");
    }
    await renameTo("p");
    await expect(page.getByRole("alert")).toContainText("p would clash");
    await renameTo("double");
    await expect(line).toHaveText("  let far = double p.x");
    await app.menu("save-all");
    await expect.poll(() => kenaz.read("shapes.fut")).toBe(shapes.replace("twice", "double"));
  });

  await test.step("the outline, symbols and folding", async () => {
    await app.menu("focus-outline");
    await page.getByRole("listbox", { name: "Outline" }).getByText("main").click();
    await expect(line).toHaveText("def main (p: point) =");
    await keyboard.press("ControlOrMeta+Shift+BracketLeft");
    await expect(editor).not.toContainText("let far");
    await editor.getByLabel("folded code").click();
    await kenaz.choose("shapes");
    await kenaz.choose("@poi");
    await expect(line).toContainText("type point");
  });

  await test.step("formatting, and the prelude's source", async () => {
    await kenaz.replaceSource("def a=iota(3) -- kept");
    await app.menu("format");
    await expect(editor).toHaveText("def a = iota (3) -- kept");
    // The hint moves the name to where it is clicked.
    await expect(editor.locator(".cm-hint")).toHaveAttribute("data-label", /i64/);
    await editor
      .locator(".cm-line")
      .first()
      .click({ modifiers: ["ControlOrMeta"], position: { x: 140, y: 8 } });
    await expect(line).toContainText("def iota");
    await expect(page.getByRole("region", { name: "Editor" })).toContainText("read-only");
  });
});
