/** The examples. Users open copies in their own data folder, so that saving never touches the installed ones. */
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { app } from "electron";

const installed = join(__dirname, "../examples");

export const firstExample = "kmeans.fut";

export const exampleNames = (): string[] =>
  readdirSync(installed, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".fut"));

/** The path of the user's copy. Copies that exist are left as they are. */
export function exampleCopy(name: string): string {
  const copies = join(app.getPath("userData"), "examples");
  cpSync(installed, copies, { recursive: true, force: false });
  return join(copies, name);
}
