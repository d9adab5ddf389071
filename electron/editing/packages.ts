/** Syncs a project's packages for the window. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type BrowserWindow, dialog } from "electron";
import { projectRootOf } from "../../compiler/driver/project-files.ts";
import { manifestName } from "../../compiler/packages/manifest.ts";
import type { Engine } from "../engine/engine.ts";
import type { HandlersOf } from "../requests.ts";
import type { PackageRequests } from "./shapes.ts";

async function mayReplace(window: BrowserWindow, lib: string): Promise<boolean> {
  if (!existsSync(lib)) return true;
  const { response } = await dialog.showMessageBox(window, {
    type: "warning",
    message: `Replace ${lib}?`,
    detail: `It will hold the packages that ${manifestName} requires, and the project's own. Any other file in it, and any change to a package, will be lost.`,
    buttons: ["Replace", "Cancel"],
    defaultId: 1,
    cancelId: 1,
  });
  return response === 0;
}

export function packageHandlers(window: BrowserWindow, engine: Engine): HandlersOf<PackageRequests> {
  let syncing: AbortController | undefined;
  return {
    hasManifest: (path) => existsSync(join(projectRootOf(path), manifestName)),
    async syncPackages(path) {
      const root = projectRootOf(path);
      if (syncing) throw new Error("Packages are being synced already.");
      const { signal } = (syncing = new AbortController());
      try {
        return (await mayReplace(window, join(root, "lib")))
          ? await engine.run("syncPackages", [root], { signal })
          : undefined;
      } catch (error) {
        if (signal.aborted) return undefined;
        throw error;
      } finally {
        syncing = undefined;
      }
    },
    stopSync: () => syncing?.abort(),
  };
}
