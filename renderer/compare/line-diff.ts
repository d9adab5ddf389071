/** Compares lines first and characters only within changed ones, which stays quick and exact on long generated code. */
import { Change, diff } from "@codemirror/merge";
import { diffLines } from "diff";

const patienceMs = 100;

/** A longer change is shown as whole lines. */
const mostRefined = 2000;

export function diffByLines(before: string, after: string): readonly Change[] {
  const changes: Change[] = [];
  let [fromA, toA, fromB, toB] = [0, 0, 0, 0];
  function close(): void {
    const [old, recent] = [before.slice(fromA, toA), after.slice(fromB, toB)];
    const parts =
      old.length + recent.length > mostRefined ? [new Change(0, old.length, 0, recent.length)] : diff(old, recent);
    for (const part of parts)
      changes.push(new Change(fromA + part.fromA, fromA + part.toA, fromB + part.fromB, fromB + part.toB));
  }
  const parts = diffLines(before, after, { timeout: patienceMs });
  if (!parts) return diff(before, after, { scanLimit: 500, timeout: patienceMs });
  for (const { added, removed, value } of parts) {
    if (added) toB += value.length;
    else if (removed) toA += value.length;
    else {
      close();
      fromA = toA += value.length;
      fromB = toB += value.length;
    }
  }
  close();
  return changes;
}
