import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/set-up/tools.ts";
import { expect, test } from "./session.ts";

const read = (path: string) => readFileSync(path, "utf8");
const unsaved = /^• /;

test("opens on a highlighted example, and saves it apart from the installed one", async ({ kenaz }) => {
  const installed = join(root, "dist/examples/kmeans.fut");
  const original = read(installed);
  await kenaz.start();
  await expect(kenaz.editor.locator(".tok-keyword").first()).toHaveText("def");
  await kenaz.page.keyboard.type("-- mine\n");
  await expect(kenaz.page).toHaveTitle(unsaved);
  await kenaz.app.menu("save");
  await expect(kenaz.page).not.toHaveTitle(unsaved);
  expect(read(join(kenaz.folder, "user-data/examples/kmeans.fut"))).toBe(`-- mine\n${original}`);
  expect(read(installed)).toBe(original);
});

test("unsaved text outlasts a switch, a restart, a crash of the page and a kill", async ({ kenaz }) => {
  const first = kenaz.write("first.fut", "def main = 1\n");
  kenaz.write("second.fut", "def main = 2\n");
  await kenaz.start(first);
  await kenaz.replaceSource("def main = 11");
  await kenaz.page.getByRole("tree", { name: "Files" }).getByText("second.fut").click();
  await expect(kenaz.editor).toHaveText("def main = 2");
  await kenaz.replaceSource("def main = 22");

  await kenaz.restart();
  await expect(kenaz.editor).toHaveText("def main = 22");
  await kenaz.app.menu("next-file");
  await expect(kenaz.editor).toHaveText("def main = 11");
  await expect(kenaz.page).toHaveTitle(unsaved);

  await kenaz.replaceSource("def main = 111");
  await expect.poll(() => read(join(kenaz.folder, "user-data/session.json"))).toContain("111");
  const afterCrash = await kenaz.app.electron.evaluate(async ({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    process.kill(webContents.getOSProcessId(), "SIGKILL");
    await new Promise((resolve) => webContents.once("did-finish-load", resolve));
    const readEditor = `document.querySelector("[aria-label='Source of first.fut']")?.textContent`;
    for (;;) {
      const text = await webContents.executeJavaScript(readEditor);
      if (text) return text;
    }
  });
  expect(afterCrash).toBe("def main = 111");

  kenaz.app.electron.process().kill("SIGKILL");
  await kenaz.app.electron.waitForEvent("close");
  await kenaz.start();
  await expect(kenaz.editor).toHaveText("def main = 111");
  expect(read(first)).toBe("def main = 1\n");
});

test("asks before closing unsaved text or overwriting another program's", async ({ kenaz }) => {
  const path = kenaz.write("a.fut", "def main = 1\r\n");
  await kenaz.start(path);
  await kenaz.replaceSource("def main =\n  2\n");
  await kenaz.answerDialogs({ button: "Cancel" });
  await kenaz.app.menu("close-file");
  kenaz.write("a.fut", "def main = 3\r\n");
  await kenaz.app.menu("save");
  await kenaz.editor.pressSequentially("-- kept");
  await expect(kenaz.page).toHaveTitle(unsaved);
  expect(read(path)).toBe("def main = 3\r\n");

  await kenaz.answerDialogs({ button: "Overwrite" });
  await kenaz.app.menu("save");
  await expect.poll(() => read(path)).toBe("def main =\r\n  2\r\n-- kept");

  await kenaz.replaceSource("def main = 4");
  await kenaz.answerDialogs({ button: "Save" });
  await kenaz.app.menu("close-file");
  await expect(kenaz.page.getByRole("region", { name: "Welcome" })).toBeVisible();
  expect(read(path)).toBe("def main = 4");
});

test("creates, saves as, opens and reloads files, and says why one cannot be opened", async ({ kenaz }) => {
  await kenaz.start();
  await kenaz.answerDialogs({ path: join(kenaz.folder, "new") });
  await kenaz.app.menu("new-file");
  await expect(kenaz.page).toHaveTitle("new.fut – Kenaz");
  await kenaz.replaceSource("def main = 5");

  const copy = join(kenaz.folder, "copy.fut");
  await kenaz.answerDialogs({ path: copy });
  await kenaz.app.menu("save-as");
  await expect(kenaz.page).toHaveTitle("copy.fut – Kenaz");
  expect(read(copy)).toBe("def main = 5");

  kenaz.write("copy.fut", "def main = 6");
  await expect(kenaz.editor).toHaveText("def main = 6");
  await expect(kenaz.page).not.toHaveTitle(unsaved);

  await kenaz.answerDialogs({ path: kenaz.write("latin.fut", Buffer.from("-- café", "latin1")) });
  await kenaz.app.menu("open-file");
  await expect(kenaz.page.getByRole("alert")).toContainText("Cannot open latin.fut: it is not UTF-8 text.");

  await kenaz.replaceSource("def main = 7");
  rmSync(copy);
  await kenaz.restart();
  await expect(kenaz.editor).toHaveText("def main = 7");
});
