/** The words by which a command names a stored run. */
import { RunError } from "../failure.ts";
import type { Run } from "../run.ts";
import type { Store } from "../store.ts";

function idOf(store: Store, word: string): number | undefined {
  if (/^#?\d+$/.test(word)) return Number(word.replace("#", ""));
  const newest = (condition: string, ...values: unknown[]) => {
    const query = `SELECT id FROM runs WHERE deleted_at IS NULL AND ${condition} ORDER BY id DESC LIMIT 1 OFFSET ?`;
    return (skipped = 0) => store.query<{ id: number }>(query, ...values, skipped).at(0)?.id;
  };
  const latest = /^latest(?:~(\d{1,9}))?$/.exec(word);
  if (latest) return newest("TRUE")(Number(latest[1] ?? 0));
  if (word === "baseline") {
    const latestId = idOf(store, "latest");
    const previous = latestId === undefined ? undefined : store.previous(latestId);
    if (previous?.isPinned) return previous.id;
    return newest("is_pinned AND (path, entry) = (SELECT path, entry FROM runs WHERE id = ?)", latestId)();
  }
  return newest("name = ?", word)() ?? newest("id IN (SELECT run FROM tags WHERE tag = ?)", word)();
}

/** `42`, `#42`, `latest`, `latest~1`, the latest's `baseline`, or the newest run with a name or a tag. */
export function findRun(store: Store, word: string | number): Run {
  const id = idOf(store, `${word}`.trim().normalize());
  const run = id === undefined ? undefined : store.get(id);
  if (run) return run;
  if (id !== undefined && store.list({ id, isDeleted: true }).length > 0) {
    throw new RunError("input", `Run #${id} was deleted. \`kenaz restore ${id}\` brings it back.`);
  }
  if (word === "baseline")
    throw new RunError("input", "The latest run's program has no baseline. Pin one with `kenaz pin RUN`.");
  throw new RunError(
    "input",
    `There is no run ${id === undefined ? `"${word}"` : `#${id}`}. \`kenaz runs\` lists them.`,
  );
}
