/** Skips a step of the build while its inputs and outputs are as it last left them. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./set-up/tools.ts";

export interface Step {
  readonly name: string;
  /** Files and folders, from the project's root. */
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly run: () => void | Promise<void>;
}

const stamps = join(root, "node_modules", ".cache", "kenaz");

function fingerprint(paths: readonly string[]): string {
  const hash = createHash("sha256");
  const visit = (path: string): void => {
    const status = statSync(join(root, path), { throwIfNoEntry: false });
    if (status?.isDirectory()) for (const name of readdirSync(join(root, path))) visit(join(path, name));
    else hash.update(`${path} ${status?.size} ${status?.mtimeMs}\n`);
  };
  paths.forEach(visit);
  return hash.digest("hex");
}

export async function runIfStale({ name, inputs, outputs, run }: Step): Promise<void> {
  const stamp = join(stamps, name.replaceAll(" ", "-"));
  const given = fingerprint([...inputs, "scripts", "package.json", "package-lock.json"]);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === given + fingerprint(outputs)) return;
  console.error(`Building ${name}`);
  await run();
  mkdirSync(stamps, { recursive: true });
  writeFileSync(stamp, given + fingerprint(outputs));
}
