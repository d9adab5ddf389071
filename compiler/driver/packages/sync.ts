/** Fills `lib/` with the packages that a project requires, wholly or not at all. */
import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BuildError } from "../../build-error.ts";
import type { Requirement } from "../../packages/manifest.ts";
import { makeFolder } from "../folders.ts";
import { chosenVersions, readManifest } from "./project.ts";
import type { PackageFile, Repositories } from "./repositories.ts";

const isThere = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export async function sync(folder: string, repositories: Repositories): Promise<Requirement[]> {
  const manifest = readManifest(folder);
  const [lib, fresh, old] = ["lib", "lib~new", "lib~old"].map((name) => join(folder, name));
  if (isThere(old)) {
    throw new BuildError(
      `${old} is left from a sync that was cut short, and may hold your work. Move it back to ${lib}, or delete it.`,
    );
  }
  const chosen = await chosenVersions(manifest, repositories);
  const owners = [...chosen.map(({ path }) => path), ...(manifest.path ? [manifest.path] : [])];
  for (const owner of owners) {
    const inner = owners.find((other) => other.startsWith(`${owner}/`));
    if (inner) throw new BuildError(`The folder of ${inner} would lie within that of ${owner}.`);
  }
  const contents = await Promise.all(chosen.map((requirement) => repositories.files(requirement)));
  const files = new Map(chosen.flatMap(({ path }, at) => contents[at].map((file) => [join(path, file.path), file])));
  // Files that keep their times make no build run again.
  if (!isThere(fresh) && holdsOnly(lib, files, manifest.path)) return chosen;

  rmSync(fresh, { recursive: true, force: true });
  try {
    mkdirSync(fresh);
    for (const [path, { bytes, isExecutable }] of files) {
      makeFolder(dirname(join(fresh, path)));
      writeFileSync(join(fresh, path), bytes, { flag: "wx", mode: isExecutable ? 0o777 : 0o666 });
    }
    // The project's own package is moved and not copied, so that shells and editors stay in it.
    const own = manifest.path && isThere(join(lib, manifest.path)) ? [manifest.path] : [];
    for (const path of own) makeFolder(dirname(join(fresh, path)));
    moveAll([
      ...(isThere(lib) ? [[lib, old]] : []),
      [fresh, lib],
      ...own.map((path) => [join(old, path), join(lib, path)]),
    ]);
  } finally {
    rmSync(fresh, { recursive: true, force: true });
  }
  rmSync(old, { recursive: true, force: true });
  return chosen;
}

/** Whether `lib` is as a sync would leave it. */
function holdsOnly(lib: string, files: ReadonlyMap<string, PackageFile>, own: string | undefined): boolean {
  let count = 0;
  function isWanted(path: string): boolean {
    if (path === own) return true;
    const [status, file] = [lstatSync(join(lib, path)), files.get(path)];
    if (status.isDirectory()) {
      const names = readdirSync(join(lib, path));
      return names.length > 0 && names.every((name) => isWanted(join(path, name)));
    }
    count++;
    const isAlike = status.isFile() && file?.isExecutable === Boolean(status.mode & 0o100);
    return isAlike && status.size === file.bytes.length && readFileSync(join(lib, path)).equals(file.bytes);
  }
  return isThere(lib) && isWanted("") && count === files.size;
}

/** If one move fails, those before it are undone. */
function moveAll([first, ...rest]: readonly (readonly string[])[]): void {
  const [from, to] = first;
  renameSync(from, to);
  try {
    if (rest.length > 0) moveAll(rest);
  } catch (error) {
    renameSync(to, from);
    throw error;
  }
}
