/** Builds the desktop app into `dist/app/`. */
import { join } from "node:path";
import { build } from "vite";
import { nodeBundle } from "./bundle.ts";
import { licencesIn } from "./licences.ts";
import { root } from "./set-up/tools.ts";

const bundles = {
  main: "electron/main.ts",
  preload: "electron/preload.ts",
  host: "electron/engine/host.ts",
  worker: "electron/engine/worker.ts",
  "find-electron": "scripts/find-electron.ts",
};

export async function buildApp(): Promise<void> {
  await Promise.all([
    ...Object.entries(bundles).map(([name, entry]) => nodeBundle(entry, `dist/app/${name}.cjs`)),
    build({ configFile: join(root, "renderer/vite.config.ts"), plugins: [licencesIn("licences.txt")] }),
  ]);
}
