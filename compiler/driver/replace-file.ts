/** Writes a file whole or not at all, through links and with its mode and owner kept. */
import { writeFileSync } from "node:fs";
import { writeFileSync as writeAtomically, type WriteOptions } from "atomically";

export function replaceFile(path: string, content: string | Uint8Array, options: WriteOptions = {}): void {
  // Given the content, the library would write once, and not notice that a nearly full disk had taken only the start.
  const tmpCreated = (partial: string) => writeFileSync(partial, content);
  writeAtomically(path, undefined, { timeout: 0, tmpCreated, ...options });
}
