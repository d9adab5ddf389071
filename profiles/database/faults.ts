/** What can be wrong with a store, and how to say it. */
import { RunError } from "../failure.ts";

/** Contents that are not as they were written, though SQLite finds no fault in them. */
export class Damage extends Error {}

export const codeOf = (error: unknown): string => String((error as { code?: unknown }).code);

export const isDamage = (error: unknown): boolean =>
  error instanceof Damage || /^SQLITE_(CORRUPT|NOTADB|IOERR_CORRUPTFS)/.test(codeOf(error));

/** SQLite knows a full disk by that name only if it was writing a page, and gives a quota as any other failed write. */
const obstacles: readonly (readonly [code: RegExp, reason: string])[] = [
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, "its disk is full"],
  [/^SQLITE_IOERR_(WRITE|SHM|FSYNC|TRUNCATE)/, "its disk is full, over quota or failing"],
  [/^(SQLITE_READONLY|EROFS|EACCES|EPERM)/, "it or its folder is read-only"],
  [/^SQLITE_CANTOPEN/, "it, or the log beside it, cannot be opened for writing"],
];

/** Whether the store may still be read. */
export const preventsWriting = (error: unknown): boolean => obstacles.some(([code]) => code.test(codeOf(error)));

export function reasonOf(error: unknown): string {
  if (codeOf(error).startsWith("SQLITE_BUSY")) return "another process keeps it locked";
  return obstacles.find(([code]) => code.test(codeOf(error)))?.[1] ?? (error as Error).message;
}

export const storeError = (path: string, reason: string): RunError =>
  new RunError("store", `Cannot use the store ${path}: ${reason}.`);
