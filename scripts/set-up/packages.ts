/** The npm packages. */
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./tools.ts";

/** Brings `node_modules` in line with the lock file. No package needs its install script. */
export function installPackages(): void {
  const stamp = join(root, "node_modules", ".kenaz-lock");
  const lock = createHash("sha256")
    .update(readFileSync(join(root, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  console.error("Installing npm packages");
  // Under `npm install --global`, this npm inherits that setting.
  run("npm", ["install", "--global=false", "--no-save", "--ignore-scripts", "--include=dev", "--loglevel=error"]);
  writeFileSync(stamp, lock);
}
