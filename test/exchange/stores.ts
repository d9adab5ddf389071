/** Stores and runs for this folder's tests. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportRun } from "../../profiles/exchange/export.ts";
import { openStore } from "../../profiles/store.ts";
import { temporaryFolder } from "../profiles/samples.ts";

export const folder = temporaryFolder();
let count = 0;

export const newPath = (extension = "") => join(folder, `${count++}${extension}`);
export const newStore = () => openStore(newPath(".db"));

export function fileOf(content, extension = "") {
  const path = newPath(extension);
  writeFileSync(path, content);
  return path;
}

/** Gives the file's content. */
export async function exported(store, id, options) {
  const path = newPath();
  await exportRun(store, store.get(id), path, options);
  return readFileSync(path);
}
