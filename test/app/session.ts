/** The `kenaz` fixture: the real app, with a folder of its own that outlives a restart. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { launchApp, type RunningApp } from "./launch.ts";

export { expect };

class Session {
  readonly folder = mkdtempSync(join(tmpdir(), "kenaz-app-"));
  /** What the page threw or complained of, which includes breaches of its content policy. */
  readonly faults: string[] = [];
  /** For the next start. */
  env = {};
  wrapper: readonly string[] = [];
  app!: RunningApp;
  #strays = 0;

  get page() {
    return this.app.page;
  }
  get editor() {
    return this.page.getByRole("textbox", { name: /^Source of/ });
  }
  get panel() {
    return this.page.getByRole("tabpanel");
  }
  get runs() {
    return this.page.getByRole("listbox", { name: "Runs" }).getByRole("option");
  }
  get status() {
    return this.page.getByRole("status");
  }
  get failure() {
    return this.panel.getByRole("alert");
  }

  rows(table: string) {
    return this.page.getByRole("grid", { name: table, exact: true }).locator("tbody tr");
  }

  write(name: string, content: string | Uint8Array) {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  read(name: string) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** Types in the palette, and takes its first choice. */
  async choose(text: string) {
    await this.app.menu("go-to-file");
    const palette = this.page.getByRole("dialog", { name: "Palette" });
    await palette.getByRole("combobox").fill(text);
    await this.page.keyboard.press("Enter");
    await expect(palette).toBeHidden();
  }

  /** Checks what is on show with axe-core, in both themes. */
  async expectAccessible(within = "html") {
    if (!(await this.page.evaluate("'axe' in window"))) await this.page.evaluate(axe.source);
    for (const [colorScheme, options] of [
      ["light", {}],
      ["dark", { runOnly: "color-contrast" }],
    ] as const) {
      await this.page.emulateMedia({ colorScheme });
      const { violations } = await this.page.evaluate(
        ([within, options]) => window.axe.run(within, { preload: false, ...options }),
        [within, options],
      );
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
      expect.soft(found, `in the ${colorScheme} theme`).toEqual([]);
    }
    await this.page.emulateMedia({ colorScheme: null });
  }

  async start(...files: string[]) {
    // CUDA is hidden, so that the tests find the same back ends on every machine.
    this.app = await launchApp(this.folder, files, { CUDA_VISIBLE_DEVICES: "-1", ...this.env }, this.wrapper);
    this.page.on("pageerror", (error) => this.faults.push(error.message));
    this.page.on("console", (message) => {
      // Typing over highlighted text makes Chromium itself, from no script, try to keep its style.
      const isFromTyping =
        message.text().startsWith("Applying inline style") && !message.location().url.endsWith(".js");
      if (message.type() === "error" && !isFromTyping) this.faults.push(message.text());
    });
    await expect(this.page.getByRole("main")).toHaveAttribute("aria-busy", "false");
  }

  async restart() {
    await this.app.electron.close();
    await this.start();
  }

  async showTab(name: string | RegExp) {
    await this.page.getByRole("tab", { name, exact: true }).click();
  }

  async replaceSource(text: string) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async chooseDevice(backend: "CUDA" | "OpenCL" | "C") {
    const select = this.page.getByRole("combobox", { name: "Device" });
    const option = select.getByRole("option", { name: new RegExp(`^${backend} ·`) }).first();
    await select.selectOption(await option.getAttribute("value"));
  }

  async typeValues(text: string) {
    await this.page.getByLabel("Input source").selectOption("values");
    await this.page.getByLabel("Input values").fill(text);
  }

  async pressRun() {
    await this.page.getByRole("button", { name: "Run", exact: true }).click();
  }

  /** What is asked while a run, a check or a matrix is ending would be ignored. */
  async expectIdle() {
    await expect(this.page.getByRole("progressbar", { name: "Progress" })).toBeHidden();
  }

  /** Adds a file to the project, as another program might, and waits until the app has seen it. */
  async disturb() {
    const name = `stray-${++this.#strays}.fut`;
    this.write(name, "");
    await expect(this.page.getByRole("treeitem", { name })).toBeVisible();
  }

  /** Presses Run and waits for the run with this id. */
  async run(id: number) {
    await this.pressRun();
    await expect(this.status).toContainText(new RegExp(`^Run #${id}\\b`));
  }

  /** The system's dialogs are out of Playwright's reach, so this answers them. */
  async answerDialogs({ button = "Cancel", path = "" }) {
    await this.app.electron.evaluate(
      ({ dialog }, { button, path }) => {
        dialog.showMessageBox = async (_, { buttons }) => ({ response: buttons.indexOf(button) });
        dialog.showOpenDialog = async () => ({ canceled: !path, filePaths: [path] });
        dialog.showSaveDialog = async () => ({ canceled: !path, filePath: path });
      },
      { button, path },
    );
  }

  /** What an action writes when it is told to save under this name. */
  async saved(name: string, action: () => Promise<unknown>) {
    const path = join(this.folder, name);
    await this.answerDialogs({ path });
    await action();
    await expect.poll(() => existsSync(path)).toBe(true);
    return readFileSync(path);
  }
}

export const test = base.extend<{ kenaz: Session }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern to find a fixture's needs.
  kenaz: async ({}, use) => {
    const session = new Session();
    // The folder is often the project, and Chromium writes there at moments of its own choosing.
    session.write(".gitignore", "user-data/\nconfig/\n");
    await use(session);
    // A failure may leave the app in a state in which it asks before it quits.
    if (base.info().status === "passed") await session.app?.electron.close();
    else session.app?.electron.process().kill("SIGKILL");
    rmSync(session.folder, { recursive: true, force: true, maxRetries: 3 });
    expect(session.faults).toEqual([]);
  },
});
