/** `kenaz name`, `tag`, `pin`, `delete`, `restore` and `erase-deleted`. */
import { RunError } from "../../profiles/failure.ts";
import { plural } from "../../profiles/format.ts";
import { daysToUndo, deleteRuns, eraseDeleted, restoreRuns } from "../../profiles/history/deletion.ts";
import { relabel } from "../../profiles/history/labels.ts";
import { findRun } from "../../profiles/history/references.ts";
import type { Labels } from "../../profiles/run.ts";
import { printRuns } from "./runs.ts";
import { withStore } from "./with-store.ts";

export interface Removal {
  readonly remove?: true;
}

const change = (word: string, labels: (present: Labels) => Labels) =>
  withStore((store) =>
    store.atomically(() => {
      const run = findRun(store, word);
      relabel(store, run.id, labels(run));
      printRuns(store.list({ id: run.id }));
    }),
  );

export const name = (word: string, name: string) => change(word, () => ({ name }));

export const pin = (word: string, { remove }: Removal) => change(word, () => ({ isPinned: !remove }));

export const tag = (word: string, given: readonly string[], { remove }: Removal) =>
  change(word, ({ tags = [] }) => ({
    tags: remove ? tags.filter((tag) => !given.includes(tag)) : [...tags, ...given],
  }));

const numbered = (ids: readonly number[]) =>
  ids.length > 5 ? plural(ids.length, "run") : ids.map((id) => `#${id}`).join(", ");

export interface DeleteOptions {
  readonly search?: string;
}

export const deleteNamed = (words: readonly string[], { search }: DeleteOptions) =>
  withStore((store) => {
    const named = words.map((word) => findRun(store, word));
    const ids = [...new Set([...named, ...(search?.trim() ? store.list({ search }) : [])].map(({ id }) => id))];
    if (ids.length === 0)
      throw new RunError("input", search ? "No run matches." : "Name the runs to delete, or give --search.");
    deleteRuns(store, ids);
    console.error(`Deleted ${numbered(ids)}. \`kenaz restore\` undoes this, for ${daysToUndo} days.`);
  });

export const restore = (words: readonly string[]) =>
  withStore((store) =>
    store.atomically(() => {
      const wanted = words.map((word) => Number(word.replace("#", "")));
      const ids = restoreRuns(store, words.length > 0 ? wanted : undefined);
      const absent = words.find((_, at) => !ids.includes(wanted[at]));
      if (absent === undefined && ids.length > 0) return console.error(`Restored ${numbered(ids)}.`);
      throw new RunError(
        "input",
        `There is no deleted run${absent ? ` ${absent}` : ""}. \`kenaz runs --deleted\` lists them.`,
      );
    }),
  );

export const erase = () =>
  withStore((store) => {
    const count = eraseDeleted(store);
    store.compact();
    console.error(`Erased ${plural(count, "deleted run")} for good.`);
  });
