/** Deleting runs, which can be undone for a while. */
import type { Store } from "../store.ts";

export const daysToUndo = 30;

const listed = "id IN (SELECT value FROM json_each(?))";

/** Also erases those whose time to undo is over. */
export function deleteRuns(store: Store, ids: readonly number[], now = new Date()): void {
  store.atomically(() => {
    const update = `UPDATE runs SET deleted_at = ? WHERE deleted_at IS NULL AND ${listed}`;
    store.execute(update, now.toISOString(), JSON.stringify(ids));
    eraseDeleted(store, new Date(now.getTime() - daysToUndo * 86_400_000));
  });
}

/** By default those that were deleted last. Gives the runs that came back. */
export function restoreRuns(store: Store, ids?: readonly number[]): number[] {
  const [which, ...values] = ids ? [listed, JSON.stringify(ids)] : ["deleted_at = (SELECT max(deleted_at) FROM runs)"];
  const update = `UPDATE runs SET deleted_at = NULL WHERE deleted_at IS NOT NULL AND ${which} RETURNING id`;
  return store
    .query<{ id: number }>(update, ...values)
    .map(({ id }) => id)
    .sort((a, b) => a - b);
}

/** For good, with all that no other run shares. Gives how many there were. */
export function eraseDeleted(store: Store, deletedBy = new Date()): number {
  return store.atomically(() => {
    const count = store.execute("DELETE FROM runs WHERE deleted_at <= ?", deletedBy.toISOString());
    if (count > 0) store.execute("DELETE FROM blobs WHERE hash NOT IN (SELECT hash FROM parts)");
    return count;
  });
}
