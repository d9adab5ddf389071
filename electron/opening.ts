/** What the desktop or a terminal asks the app to open: programs, folders and run files. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { app, type BrowserWindow } from "electron";
import { isSource } from "../profiles/language-text.ts";
import type { ProjectFolder } from "./editing/folder.ts";
import { notify } from "./window.ts";

/** Electron's own launcher takes the app's folder first. A file manager may give URLs. */
export const namedPaths = (): string[] =>
  process.argv
    .filter((argument) => !argument.startsWith("-"))
    .slice(process.defaultApp ? 2 : 1)
    .map((path) => (path.startsWith("file:///") ? fileURLToPath(path) : resolve(path)));

export class Openings {
  /** The page asks for these as it starts, since it misses what it is told before. */
  readonly files: string[] = [];
  readonly runFiles: string[] = [];
  readonly #early: string[];
  #open = (path: string): void => void this.#early.push(path);

  /** macOS names files in events, the first of them before the app is ready. */
  constructor(named: readonly string[]) {
    this.#early = [...named];
    app.on("second-instance", (_event, _argv, _folder, paths) =>
      (paths as string[]).forEach((path) => this.#open(path)),
    );
    app.on("open-file", (event, path) => {
      event.preventDefault();
      this.#open(path);
    });
  }

  showIn(window: BrowserWindow, folder: ProjectFolder): void {
    app.on("second-instance", () => {
      if (window.isDestroyed()) return;
      if (window.isMinimized()) window.restore();
      window.show();
    });
    this.#open = (path) => {
      // The app outlives its window while a run ends.
      if (window.isDestroyed()) return;
      if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) folder.choose(path);
      else if (path.endsWith(".kenaz")) {
        this.runFiles.push(path);
        notify(window, { kind: "command", command: "import-named-runs" });
      } else if (isSource(path)) {
        folder.follow(path, true);
        if (window.webContents.isLoading()) this.files.push(path);
        notify(window, { kind: "open", path });
      }
    };
    this.#early.forEach(this.#open);
  }
}
