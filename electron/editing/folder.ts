/** The project's folder. Until the user chooses one, it follows the file that is being edited. */
import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { isWithin, projectRootOf } from "../../compiler/driver/project-files.ts";
import { readState, writeState } from "../state-file.ts";

const stateSchema = z.object({ isChosen: z.boolean(), recent: z.array(z.string()) });
const mostRecent = 10;

export class ProjectFolder {
  /** The present one first. */
  recent: readonly string[];
  onChange = (): void => {};
  #isChosen: boolean;
  readonly #statePath: string;

  constructor(statePath: string) {
    const state = readState(statePath, stateSchema);
    this.#statePath = statePath;
    this.recent = state?.recent.filter((folder) => existsSync(folder)) ?? [];
    this.#isChosen = state?.isChosen === true && this.root === state.recent[0];
  }

  get root(): string | undefined {
    return this.recent.at(0);
  }

  choose(root: string): void {
    this.#moveTo(root, true);
  }

  /** A file that was opened from outside the app overrides even a chosen folder. */
  follow(path: string, overrides = false): void {
    const isInside = this.root !== undefined && isWithin(this.root, path);
    if (!isInside && (overrides || !this.#isChosen)) this.#moveTo(projectRootOf(path), false);
  }

  #moveTo(root: string, isChosen: boolean): void {
    this.#isChosen = isChosen;
    this.recent = [...new Set([root, ...this.recent])].slice(0, mostRecent);
    this.onChange();
    try {
      writeState(this.#statePath, { isChosen, recent: this.recent });
    } catch {
      // A full disk is no reason not to open a folder.
    }
  }
}
