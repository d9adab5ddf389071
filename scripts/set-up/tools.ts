/** Running programs, and the folder of tools that the set-up downloads. */
import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");

export const at = (path: string): string => join(root, path);

/** Shared by every checkout. `scripts/find-node.sh` names the same folder. */
export const toolsFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "kenaz", "tools");

/** A failure that the user can act on, shown without a stack. */
export class SetUpError extends Error {}

export function reportSetUpError(error: unknown): void {
  if (!(error instanceof SetUpError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}

export const isOnPath = (program: string): boolean =>
  (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));

/** Runs a program in the project's root, and gives its output if `stdio` asks for a pipe. */
export function run(program: string, args: readonly string[], options: SpawnSyncOptions = {}): string {
  const { status, signal, error, stdout } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (status === 0) return String(stdout ?? "");
  throw new SetUpError(`${[program, ...args].join(" ")} failed: ${error?.message ?? signal ?? `exit ${status}`}`);
}

export const runPackage = (name: string, args: readonly string[]): string =>
  run(join(root, "node_modules", ".bin", name), args);

/** A tool's folder, filled by `install` unless an earlier call finished doing so. */
export function installedTool(name: string, install: (folder: string) => void): string {
  const folder = join(toolsFolder, name);
  const marker = `${folder}.installed`;
  if (existsSync(marker) && existsSync(folder)) return folder;
  console.error(`Installing ${name} in ${toolsFolder}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(toolsFolder, { recursive: true });
  install(folder);
  writeFileSync(marker, "");
  return folder;
}

export const condaForge = ["--override-channels", "-c", "conda-forge"];

export function installCondaPackages(folder: string, packages: readonly string[]): void {
  // With --quiet, it would not say why it failed either.
  run("micromamba", ["create", "-y", "-p", folder, ...condaForge, ...packages], {
    stdio: ["ignore", "ignore", "inherit"],
  });
}
