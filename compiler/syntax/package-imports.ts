/** How the error for a missing import says that a package may supply the file, and how an editor can tell. */
import type { Diagnostic } from "./diagnostics.ts";

const note = "if it is a package's, `kenaz pkg sync` fetches it";

/** A package's file has a path such as `lib/github.com/owner/name/file.fut`. */
export const packageNotes = (path: string): string[] => (/(^|\/)lib\/[^/]+\.[^/]+\/[^/]+\/./.test(path) ? [note] : []);

export const lacksPackage = ({ notes }: Diagnostic): boolean => notes.includes(note);
