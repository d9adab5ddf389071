/** Copies the part of `dist/` that the command needs, as the tests do to run it outside the checkout. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { at } from "./set-up/tools.ts";

export function copyCli(folder: string): void {
  for (const name of ["kenaz", "cli"]) cpSync(at(`dist/${name}`), join(folder, name), { recursive: true });
}
