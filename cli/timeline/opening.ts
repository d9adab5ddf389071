/** What `kenaz timeline` and `kenaz memory` share: finding or making the run, and printing long lists. */
import { basename } from "node:path";
import { findRun } from "../../profiles/history/references.ts";
import { languageOf } from "../../profiles/language-text.ts";
import type { Run, SiteDescription } from "../../profiles/run.ts";
import { openTimeline, type Timeline } from "../../profiles/timeline/timeline.ts";
import { inPieces, writePieces } from "../output.ts";
import type { ProfileOptions } from "../profile.ts";
import { withStore } from "../stored/with-store.ts";
import { printable, shortPath } from "../table.ts";

/** Nothing if a program gave no run, which has then been reported. */
export const openRun = (word: string, options: ProfileOptions): Promise<[Run, Timeline] | undefined> =>
  withStore(async (store) => {
    const isProgram = languageOf(word) !== undefined;
    const run = isProgram
      ? await (await import("../profile.ts")).recordProgram(store, word, options)
      : findRun(store, word);
    return run && [run, openTimeline(store, run)];
  });

export const titleOf = ({ id, entry, path, device, backend }: Run): string =>
  printable(`Run #${id}: ${entry && `${entry} in `}${shortPath(path)}${device && `, on ${device} (${backend})`}`);

export const placeOf = ({ source }: Pick<SiteDescription, "source">): string =>
  source ? `${basename(source.file)}:${source.line}` : "";

export const printLines = (lines: Iterable<string>): Promise<void> => writePieces(inPieces(lines));

/** An object whose last field is a list that may be too long for one string. Each item gets a line. */
export function* jsonLines(head: object, field: string, items: Iterable<object>): Generator<string> {
  yield JSON.stringify({ ...head, [field]: [] }, undefined, 2).replace(/\]\s*\}$/, "");
  let previous: string | undefined;
  for (const item of items) {
    if (previous) yield `${previous},`;
    previous = `    ${JSON.stringify(item)}`;
  }
  if (previous) yield previous;
  yield "  ]\n}";
}
