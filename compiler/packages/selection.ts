/** Minimal version selection: each package gets the newest of the versions that anyone names, and none newer. */
import type { Manifest, Requirement } from "./manifest.ts";
import { compareVersions } from "./versions.ts";

export type Dependencies = (requirement: Requirement) => Promise<readonly Requirement[]>;

/** By path. A package that only a superseded version needs is left out, and so is the project's own. */
export async function selectVersions(root: Manifest, dependenciesOf: Dependencies): Promise<Requirement[]> {
  const newest = new Map<string, { requirement: Requirement; needs: readonly Requirement[] }>();
  const seen = new Set<string>();
  async function visit(requirement: Requirement): Promise<void> {
    const { path, version, commit } = requirement;
    const key = `${path} ${version} ${commit}`;
    if (path === root.path || seen.has(key)) return;
    seen.add(key);
    const needs = await dependenciesOf(requirement);
    const other = newest.get(path)?.requirement.version;
    // Two commits of the same second are ordered by their hashes, so that the network's timing decides nothing.
    if (!other || (compareVersions(version, other) || version.localeCompare(other)) > 0)
      newest.set(path, { requirement, needs });
    await Promise.all(needs.map(visit));
  }
  await Promise.all(root.requirements.map(visit));

  const needed = new Set(root.requirements.map(({ path }) => path));
  for (const path of needed) for (const need of newest.get(path)?.needs ?? []) needed.add(need.path);
  return [...needed].sort().flatMap((path) => newest.get(path)?.requirement ?? []);
}
