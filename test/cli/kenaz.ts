/** Runs a copy of the built CLI from outside the checkout, as a user would. */
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { temporaryFolder } from "../profiles/samples.ts";

export const folder = temporaryFolder();
export const installed = join(folder, "installed");
for (const name of ["kenaz", "cli"]) {
  cpSync(join(import.meta.dirname, "../../dist", name), join(installed, name), { recursive: true });
}

export const command = join(installed, "kenaz");
export const environment = {
  ...process.env,
  KENAZ_STORE: join(folder, "runs.db"),
  XDG_CACHE_HOME: join(folder, "cache"),
  XDG_CONFIG_HOME: join(folder, "config"),
};

export const kenaz = (args, { env = {}, input = "" } = {}) =>
  spawnSync(command, args, { cwd: folder, env: { ...environment, ...env }, input, encoding: "utf8" });

/** Gives the name back. */
export function file(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
  return name;
}
