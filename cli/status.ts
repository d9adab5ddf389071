/** One line of progress on standard error, which only a terminal gets. */
import { printable } from "./table.ts";

let isShown = false;

/** Replaces the line. Clear it, with no text, before printing anything else. */
export function showStatus(text = ""): void {
  const { isTTY, columns } = process.stderr;
  if (isTTY && (text || isShown)) process.stderr.write(`\r\x1b[K${printable(text).slice(0, (columns || 80) - 1)}`);
  isShown = text !== "";
}
