/** Starts the built app under Playwright, for the tests, the benchmark and the screenshot. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { _electron, type ElectronApplication, type Page } from "@playwright/test";
import { join as shellWords } from "shlex";
import { electronExecutable, electronFlags } from "../../scripts/set-up/electron.ts";
import { root } from "../../scripts/set-up/tools.ts";

export interface RunningApp {
  readonly electron: ElectronApplication;
  readonly page: Page;
  /** Chooses a menu item by its id. Keys that Playwright presses never reach the native menu. */
  menu(id: string): Promise<void>;
  resize(width: number, height: number): Promise<void>;
}

export const storeIn = (folder: string): string => join(folder, "runs.db");

/** Playwright puts options of its own first, so a command that is to come before them needs a script. */
function wrapped(folder: string, wrapper: readonly string[]): string {
  const script = join(folder, "wrapped-app");
  writeFileSync(script, `#!/bin/sh\nexec ${shellWords([...wrapper, electronExecutable()])} "$@"\n`, { mode: 0o755 });
  return script;
}

/** The app keeps all its state in `folder`, so the user's own is not touched. */
export async function launchApp(
  folder: string,
  args: readonly string[] = [],
  env = {},
  wrapper: readonly string[] = [],
): Promise<RunningApp> {
  const electron = await _electron.launch({
    executablePath: wrapper.length > 0 ? wrapped(folder, wrapper) : electronExecutable(),
    args: [...electronFlags, root, `--user-data-dir=${join(folder, "user-data")}`, ...args],
    env: {
      ...process.env,
      KENAZ_STORE: storeIn(folder),
      XDG_CONFIG_HOME: join(folder, "config"),
      KENAZ_CEILINGS: "skip",
      ...env,
    },
    colorScheme: null,
  });
  return {
    electron,
    page: await electron.firstWindow(),
    menu: (id) => electron.evaluate(({ Menu }, id) => void Menu.getApplicationMenu()?.getMenuItemById(id)?.click(), id),
    resize: (width, height) =>
      electron.evaluate(({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size), [
        width,
        height,
      ] as [number, number]),
  };
}
