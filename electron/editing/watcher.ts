/** Notices what other programs do to source files and their forms. Folders are watched, since saving often replaces a file. */
import { watch, type FSWatcher } from "node:fs";
import { isSource } from "../../profiles/language-text.ts";

/** The system limits how many can be watched. The rest are looked at when the window gets the focus. */
const mostFolders = 1000;
const settleMs = 80;

export class Watcher {
  readonly #watched = new Map<string, FSWatcher>();
  readonly #onChange: () => void;
  #isPending = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  watchOnly(folders: readonly string[]): void {
    const wanted = new Set(folders.slice(0, mostFolders));
    for (const folder of this.#watched.keys()) if (!wanted.has(folder)) this.#drop(folder);
    for (const folder of wanted) if (!this.#watched.has(folder)) this.#add(folder);
  }

  #add(folder: string): void {
    try {
      const watcher = watch(folder, { persistent: false }, (event, name) => {
        const mayBeFolder = event === "rename" && !name?.includes(".");
        // A folder that is made again is another, which this watcher would not see into.
        if (mayBeFolder) this.#drop(folder);
        if (mayBeFolder || isSource(name?.replace(/\.launch\.json$/, "") ?? "")) this.#changed();
      });
      this.#watched.set(
        folder,
        watcher.on("error", () => this.#drop(folder)),
      );
    } catch {
      // It is gone, or one too many.
    }
  }

  #drop(folder: string): void {
    this.#watched.get(folder)?.close();
    this.#watched.delete(folder);
  }

  #changed(): void {
    if (this.#isPending) return;
    this.#isPending = true;
    setTimeout(() => {
      this.#isPending = false;
      this.#onChange();
    }, settleMs);
  }
}
