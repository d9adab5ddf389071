/** A project's `futhark.pkg`, and the changes that `kenaz pkg` makes to it. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { BuildError } from "../../build-error.ts";
import {
  type Manifest,
  manifestName,
  manifestText,
  type Requirement,
  withRequirement,
} from "../../packages/manifest.ts";
import { selectVersions } from "../../packages/selection.ts";
import { commitOf, compareVersions } from "../../packages/versions.ts";
import { makeFolder } from "../folders.ts";
import { projectRootOf } from "../project-files.ts";
import { manifestFrom, type Repositories } from "./repositories.ts";

const hasManifest = (folder: string): boolean => existsSync(join(folder, manifestName));

export function readManifest(folder: string): Manifest {
  const path = join(folder, manifestName);
  if (hasManifest(folder)) return manifestFrom(readFileSync(path), path);
  const above = projectRootOf(resolve(folder));
  const remedy = hasManifest(above) ? `Run this in ${above}.` : "`kenaz pkg add` and `kenaz pkg init` make one.";
  throw new BuildError(`There is no ${manifestName} in ${resolve(folder)}. ${remedy}`);
}

export const writeManifest = async (folder: string, manifest: Manifest): Promise<void> =>
  (await import("../replace-file.ts")).replaceFile(join(folder, manifestName), manifestText(manifest));

export async function initialise(folder: string, path: string): Promise<void> {
  if (hasManifest(folder)) throw new BuildError(`There is a ${manifestName} here already.`);
  makeFolder(join(folder, "lib", path));
  await writeManifest(folder, { path, requirements: [] });
}

/** The latest release; failing that the latest pre-release, and then the latest commit. */
async function newest(repositories: Repositories, path: string): Promise<Requirement> {
  const { releases, latest } = await repositories.versions(path);
  const found = releases.findLast(({ version }) => !/^[\d.]+-/.test(version)) ?? releases.at(-1) ?? latest;
  if (!found) throw new BuildError(`${path} has no commits.`);
  return found;
}

export async function add(
  folder: string,
  repositories: Repositories,
  path: string,
  version?: string,
): Promise<Requirement> {
  const manifest = hasManifest(folder) ? readManifest(folder) : { requirements: [] };
  if (path === manifest.path) throw new BuildError(`${path} is this package itself.`);
  const added = version
    ? { path, version, commit: await repositories.commit({ path, version }) }
    : await newest(repositories, path);
  await writeManifest(folder, withRequirement(manifest, added));
  return added;
}

export async function remove(folder: string, path: string): Promise<void> {
  const manifest = readManifest(folder);
  const requirements = manifest.requirements.filter((requirement) => requirement.path !== path);
  if (requirements.length === manifest.requirements.length)
    throw new BuildError(`${manifestName} does not require ${path}.`);
  await writeManifest(folder, { ...manifest, requirements });
}

/** Gives the old and new requirement of each package that has a newer version. */
export async function upgrade(
  folder: string,
  repositories: Repositories,
): Promise<(readonly [Requirement, Requirement])[]> {
  const manifest = readManifest(folder);
  const pairs = await Promise.all(
    manifest.requirements.map(async (old) => [old, await newest(repositories, old.path)] as const),
  );
  const isSameCommit = (old: Requirement, found: Requirement) =>
    commitOf(found.version)?.startsWith(commitOf(old.version) ?? "none") ?? false;
  const changes = pairs.filter(
    ([old, found]) => compareVersions(found.version, old.version) > 0 && !isSameCommit(old, found),
  );
  if (changes.length > 0)
    await writeManifest(folder, changes.map(([, found]) => found).reduce(withRequirement, manifest));
  return changes;
}

export const chosenVersions = (manifest: Manifest, repositories: Repositories): Promise<Requirement[]> =>
  selectVersions(manifest, async (requirement) => (await repositories.manifest(requirement)).requirements);

export async function check(folder: string, repositories: Repositories): Promise<Requirement[]> {
  const manifest = readManifest(folder);
  const chosen = await chosenVersions(manifest, repositories);
  if (!manifest.path) return chosen;
  const own = join(folder, "lib", manifest.path);
  const names = existsSync(own) ? readdirSync(own, { recursive: true, encoding: "utf8" }) : [];
  if (!names.some((name) => name.endsWith(".fut")))
    throw new BuildError(`The package's .fut files belong in ${own}, but none is there.`);
  return chosen;
}
