/** Fills `lib/` with the packages that a project requires, wholly or not at all. */
import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Requirement } from "../../packages/manifest.ts";
import { BuildError } from "../c-compiler.ts";
import { chosenVersions, readManifest } from "./project.ts";
import type { Repositories } from "./repositories.ts";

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

  rmSync(fresh, { recursive: true, force: true });
  try {
    mkdirSync(fresh);
    for (const [at, { path: owner }] of chosen.entries()) {
      for (const { path, bytes, isExecutable } of contents[at]) {
        const target = join(fresh, owner, path);
        mkdirSync(dirname(target), { recursive: true });
        writeFileSync(target, bytes, { flag: "wx", mode: isExecutable ? 0o777 : 0o666 });
      }
    }
    // The project's own package is moved and not copied, so that shells and editors stay in it.
    const own = manifest.path && isThere(join(lib, manifest.path)) ? [manifest.path] : [];
    for (const path of own) mkdirSync(dirname(join(fresh, path)), { recursive: true });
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
