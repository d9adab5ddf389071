/** Runs a copy of the built CLI from outside the checkout, as a user would. */
import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { copyCli } from "../../scripts/copy-cli.ts";
import { temporaryFolder } from "../profiles/samples.ts";

export const folder = temporaryFolder();

/** Under `npm test`, the files share one copy, and so the snapshots that it makes. */
const shared = process.env.KENAZ_TEST_SHARED ?? folder;
export const installed = join(shared, "installed");
if (shared === folder) copyCli(installed);
else {
  mkdirSync(join(folder, "cache/kenaz"), { recursive: true });
  symlinkSync(join(shared, "starts"), join(folder, "cache/kenaz/starts"));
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
