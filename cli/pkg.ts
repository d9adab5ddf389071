/** `kenaz pkg`. */
import * as project from "../compiler/driver/packages/project.ts";
import { type Repositories, withRepositories } from "../compiler/driver/packages/repositories.ts";
import { sync as syncProject } from "../compiler/driver/packages/sync.ts";
import { manifestName } from "../compiler/packages/manifest.ts";
import { checkPath, checkVersion } from "../compiler/packages/versions.ts";
import { reading } from "./reading.ts";
import { showStatus } from "./status.ts";

export interface PkgOptions {
  readonly verbose?: true;
}

const reminder = "Run `kenaz pkg sync` to bring lib/ in line.";

async function fetching<T>({ verbose }: PkgOptions, work: (repositories: Repositories) => Promise<T>): Promise<T> {
  const onProgress = verbose ? console.error : (message: string) => showStatus(`${message}…`);
  return withRepositories({ onProgress, isInteractive: process.stdin.isTTY }, work).finally(showStatus);
}

/** People paste paths with a slash at the end. */
const pathFrom = (text: string) => reading("Bad package", () => checkPath(text.replace(/\/$/, "")));

export async function init(path: string): Promise<void> {
  await project.initialise(".", pathFrom(path));
  console.error(`Wrote ${manifestName}. The package's files belong in lib/${pathFrom(path)}.`);
}

export async function add(text: string, wanted: string | undefined, options: PkgOptions): Promise<void> {
  const path = pathFrom(text);
  if (wanted !== undefined) reading("Bad version", () => checkVersion(path, wanted));
  const { version } = await fetching(options, (repositories) => project.add(".", repositories, path, wanted));
  console.error(`Added ${path} ${version}. ${reminder}`);
}

export async function remove(path: string): Promise<void> {
  await project.remove(".", pathFrom(path));
  console.error(`Removed ${path}. ${reminder}`);
}

export async function sync(options: PkgOptions): Promise<void> {
  const chosen = await fetching(options, (repositories) => syncProject(".", repositories));
  if (options.verbose) for (const { path, version } of chosen) console.error(`Installed ${path} ${version}`);
}

export async function upgrade(options: PkgOptions): Promise<void> {
  const changes = await fetching(options, (repositories) => project.upgrade(".", repositories));
  for (const [old, { path, version }] of changes) console.log(`Upgraded ${path} ${old.version} => ${version}.`);
  console.error(changes.length > 0 ? reminder : "Nothing has a newer version.");
}

export async function check(options: PkgOptions): Promise<void> {
  const chosen = await fetching(options, (repositories) => project.check(".", repositories));
  for (const { path, version } of chosen) console.log(`${path} ${version}`);
}

export async function versions(path: string, options: PkgOptions): Promise<void> {
  const { releases } = await fetching(options, (repositories) => repositories.versions(pathFrom(path)));
  for (const { version } of releases) console.log(version);
  if (releases.length === 0) console.error(`${path} has no releases. \`kenaz pkg add\` would take its latest commit.`);
}

export const fmt = (): Promise<void> => project.writeManifest(".", project.readManifest("."));
