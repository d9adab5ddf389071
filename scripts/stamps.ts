/** Skips a step of the build while its inputs and outputs are as it last left them. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./set-up/tools.ts";

export interface Step {
  readonly name: string;
  /** Files and folders, from the project's root. The script that defines the step is one of them. */
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly run: (fingerprintOfInputs: string) => void | Promise<void>;
}

const stamps = join(root, ".stamps");

/** Times are left out, since git changes them with every switch of branch. */
function fingerprint(paths: readonly string[], reads: "contents" | "sizes"): string {
  const hash = createHash("sha256");
  const visit = (path: string): void => {
    const status = statSync(join(root, path), { throwIfNoEntry: false });
    if (status?.isDirectory()) return readdirSync(join(root, path)).forEach((name) => visit(join(path, name)));
    hash.update(`${path} ${status?.size}\n`);
    if (status && reads === "contents") hash.update(readFileSync(join(root, path)));
  };
  paths.forEach(visit);
  return hash.digest("hex");
}

export async function runIfStale({ name, inputs, outputs, run }: Step): Promise<void> {
  const stamp = join(stamps, name.replaceAll(" ", "-"));
  const given = fingerprint(inputs, "contents");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === given + fingerprint(outputs, "sizes")) return;
  console.error(`Building ${name}`);
  rmSync(stamp, { force: true });
  await run(given);
  mkdirSync(stamps, { recursive: true });
  writeFileSync(stamp, given + fingerprint(outputs, "sizes"));
}
