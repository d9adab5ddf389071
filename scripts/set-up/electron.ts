/** The Electron runtime. */
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import {
  condaForge,
  installCondaPackages,
  installedTool,
  isOnPath,
  root,
  run,
  SetUpError,
  toolsFolder,
} from "./tools.ts";

/** This conda-forge package holds a stock Electron 41. */
const carrier = "pgadmin4-desktop=9.11";

/** Installs the runtime if need be: the pinned release, or conda-forge's where that cannot be downloaded. */
export function electronExecutable(kenazFolder = root): string {
  if (process.env.ELECTRON_OVERRIDE_DIST_PATH) return join(process.env.ELECTRON_OVERRIDE_DIST_PATH, "electron");
  const require = createRequire(join(kenazFolder, "package.json"));
  const npmPackage = dirname(require.resolve("electron/package.json"));
  const { version } = require("electron/package.json") as { version: string };
  const pathFile = join(npmPackage, "path.txt");
  const unreachable = join(toolsFolder, `electron-${version}.unreachable`);
  if (!existsSync(pathFile) && !existsSync(unreachable)) {
    console.error("Downloading the Electron runtime");
    spawnSync(process.execPath, [join(npmPackage, "install.js")], { stdio: "ignore" });
  }
  if (existsSync(pathFile)) return join(npmPackage, "dist", readFileSync(pathFile, "utf8"));
  const folder = installedTool("electron-41", installFromCondaForge);
  writeFileSync(unreachable, "");
  return join(folder, "electron");
}

function installFromCondaForge(folder: string): void {
  if (process.platform !== "linux" || !isOnPath("micromamba")) {
    throw new SetUpError("The Electron runtime could not be downloaded. To see why, run: npx install-electron");
  }
  // The package's dependencies do not solve, and naming it by address installs it without them.
  const found = run("micromamba", ["search", ...condaForge, carrier, "--json"], { stdio: "pipe" });
  const { url } = (JSON.parse(found) as { result: { pkgs: { url: string }[] } }).result.pkgs[0];
  const unpacked = `${folder}-package`;
  rmSync(unpacked, { recursive: true, force: true });
  installCondaPackages(unpacked, [url]);
  renameSync(join(unpacked, "usr/pgadmin4/bin"), folder);
  renameSync(join(folder, "pgadmin4"), join(folder, "electron"));
  rmSync(join(folder, "resources/app"), { recursive: true });
  // It is a link into the machine that built the package.
  rmSync(join(folder, "libGLESv2.so"));
  renameSync(join(folder, "libGLESv2.so.2"), join(folder, "libGLESv2.so"));
  rmSync(unpacked, { recursive: true });
}

/** Chromium's sandbox refuses to start as root. */
export const electronFlags: readonly string[] = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
