/** The paths and versions of packages. Each function throws a `SyntaxError` that says what is wrong. */
import compare from "semver/functions/compare.js";
import parse from "semver/functions/parse.js";

export const compareVersions = (a: string, b: string): number => compare(a, b);

/** A path becomes a URL and a folder under `lib/`, so it must be harmless as both. */
export function checkPath(path: string): string {
  if (/^\w+:\/\//.test(path))
    throw new SyntaxError(`a package's path has no protocol: write ${path.replace(/^\w+:\/\//, "")}`);
  if (/^\w[\w.:-]*(\/[\w~][\w.~+-]*)+(@\d+)?$/.test(path)) return path;
  throw new SyntaxError(`${JSON.stringify(path)} is not a package's path, such as github.com/owner/name`);
}

/** The commit that a version such as `0.0.0-20240131120000+1a2b3c4` names. */
export const commitOf = (version: string): string | undefined => /^0\.0\.0-\d{14}\+([\da-f]{7,64})$/.exec(version)?.[1];

export const commitVersion = (commit: string, time: Date): string =>
  `0.0.0-${time.toISOString().replace(/\D/g, "").slice(0, 14)}+${commit}`;

export const isVersion = (text: string): boolean => /^\d/.test(text) && parse(text) !== null;

const pathFor = (path: string, major: number) => repositoryOf(path) + (major > 1 ? `@${major}` : "");

export const repositoryOf = (path: string): string => path.replace(/@\d+$/, "");

/** From major version 2 on, each is a package of its own, whose path ends in `@2` and so on. */
export function belongsTo(path: string, version: string): boolean {
  const major = parseInt(version);
  return commitOf(version) !== undefined || path === pathFor(path, major) || path.endsWith(`@${major}`);
}

export function checkVersion(path: string, version: string): string {
  if (!isVersion(version))
    throw new SyntaxError(`${JSON.stringify(version)} is not a version with three numbers, such as 1.2.0`);
  if (belongsTo(path, version)) return version;
  throw new SyntaxError(
    `version ${version} belongs to the package ${pathFor(path, parseInt(version))}, not to ${path}`,
  );
}
