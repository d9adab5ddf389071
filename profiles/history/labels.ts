/** What users add to stored runs: names, tags and pins. */
import { RunError } from "../failure.ts";
import type { Labels } from "../run.ts";
import type { Store } from "../store.ts";

const longestLabel = 200;

/** As typed, without the spaces around it. Commands take a label in place of a number, so it cannot look like one. */
function checked(label: string, what: "name" | "tag"): string {
  const text = label.trim().normalize();
  const refuse = (reason: string) => new RunError("input", `A ${what} cannot ${reason}.`);
  if (text.length > longestLabel) throw refuse(`be longer than ${longestLabel} characters`);
  if (/^(#?\d+|baseline|latest(~\d+)?)$/.test(text)) throw refuse(`be "${text}", which already means a run`);
  if (what === "tag" && /[\s,]/.test(text)) throw refuse("hold a space or a comma");
  return text;
}

/** Changes only the labels given. An empty name is none, and a pin moves from any run of the same work. */
export function relabel(store: Store, id: number, { name, tags, isPinned }: Labels): void {
  store.atomically(() => {
    if (name !== undefined)
      store.execute("UPDATE runs SET name = nullif(?, '') WHERE id = ?", checked(name, "name"), id);
    if (tags) {
      store.execute("DELETE FROM tags WHERE run = ?", id);
      for (const tag of tags.map((tag) => checked(tag, "tag")).filter(Boolean)) {
        store.execute("INSERT OR IGNORE INTO tags VALUES (?, ?)", id, tag);
      }
    }
    if (isPinned === false) store.execute("UPDATE runs SET is_pinned = 0 WHERE id = ?", id);
    if (isPinned) pin(store, id);
  });
}

function pin(store: Store, id: number): void {
  if (store.list({ id }).at(0)?.status !== "finished") {
    throw new RunError("input", `Run #${id} did not finish, so it cannot be a baseline.`);
  }
  store.execute(
    `UPDATE runs SET is_pinned = (id = @id) WHERE (is_pinned OR id = @id)
       AND (path, entry, input_hash) = (SELECT path, entry, input_hash FROM runs WHERE id = @id)`,
    { id },
  );
}
