/** The start-up snapshots of `cli/preloads.ts`, each under the names of its commands. */
import { linkSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { preloads } from "../cli/preloads.ts";
import { root, run } from "./set-up/tools.ts";

/** Of no use on another machine, and so not in `dist/`. */
export const snapshots = "node_modules/.cache/kenaz/snapshots";

/**
 * A snapshot loads only under the flags that it was made with. Most of what a short command allocates stays alive, so a
 * large nursery spares it copying. The seed of hash tables stays the one drawn for this build.
 */
export const snapshotFlags = ["--stack-size=60000", "--min-semi-space-size=32", "--no-rehash-snapshot"];

export async function buildSnapshots(): Promise<void> {
  const partial = join(root, `${snapshots}.partial`);
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  await (await import("./bundle.ts")).nodeBundle("cli/snapshot.ts", `${snapshots}.cjs`);
  const env = { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined };
  for (const [name, { commands }] of Object.entries(preloads)) {
    const blob = join(partial, `${name}.blob`);
    const flags = [...snapshotFlags, "--no-lazy", "--no-warnings", `--snapshot-blob=${blob}`, "--build-snapshot"];
    run(process.execPath, [...flags, join(root, `${snapshots}.cjs`), join(root, "dist/cli/code"), name], { env });
    for (const command of commands) linkSync(blob, join(partial, command));
  }
  renameSync(partial, join(root, snapshots));
}
