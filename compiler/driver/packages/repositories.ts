/** Packages' Git repositories. Nothing is checked out, so no hook, filter or link of theirs has any effect. */
import { execFile } from "node:child_process";
import { join } from "node:path";
import { BuildError } from "../../build-error.ts";
import { type Manifest, manifestName, parseManifest, type Requirement } from "../../packages/manifest.ts";
import {
  belongsTo,
  commitOf,
  commitVersion,
  compareVersions,
  isVersion,
  repositoryOf,
} from "../../packages/versions.ts";
import { withScratchFolder } from "../scratch.ts";

export interface PackageOptions {
  /** Told what is being fetched. */
  readonly onProgress?: (message: string) => void;
  /** Whether git may ask for a password. */
  readonly isInteractive?: boolean;
  readonly signal?: AbortSignal;
}

export interface PackageFile {
  /** Within the package's folder. */
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly isExecutable: boolean;
}

export function manifestFrom(bytes: Uint8Array, name: string): Manifest {
  try {
    return parseManifest(new TextDecoder().decode(bytes));
  } catch (error) {
    throw error instanceof SyntaxError ? new BuildError(`${name}:${error.message}.`) : error;
  }
}

export const withRepositories = <T>(options: PackageOptions, work: (all: Repositories) => Promise<T>): Promise<T> =>
  withScratchFolder(async (scratch) => {
    const repositories = new Repositories(scratch, options);
    try {
      return await work(repositories);
    } finally {
      await repositories.close();
    }
  });

const urlOf = (path: string) => `https://${repositoryOf(path)}`;
const linkMode = "120000";

interface GitObject {
  readonly hash: string;
  readonly kind: string;
  readonly bytes: Buffer;
}

const contentOf = (object: GitObject | undefined) => (object?.kind === "blob" ? object.bytes : undefined);

export class Repositories {
  readonly #scratch: string;
  readonly #options: PackageOptions;
  readonly #clones = new Map<string, Promise<string>>();
  readonly #answers = new Map<string, Promise<Buffer>>();
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();

  constructor(scratch: string, options: PackageOptions) {
    this.#scratch = scratch;
    this.#options = options;
  }

  /** Leaves no git running, so that the scratch folder can be removed. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled(this.#running);
  }

  /** The releases, oldest first, and the latest commit. */
  async versions(path: string): Promise<{ releases: Requirement[]; latest: Requirement | undefined }> {
    this.#options.onProgress?.(`Listing the versions of ${path}`);
    const listing = await this.#git(`Cannot reach ${path}`, ["ls-remote", urlOf(path), "HEAD", "refs/tags/v*"]);
    // An annotated tag's own line comes first, and is overwritten by its commit's.
    const lines = [...listing.toString().matchAll(/^(\w+)\t(\S+?)(?:\^\{\})?$/gm)];
    const commits = new Map(lines.map(([, commit, name]) => [name.replace("refs/tags/v", ""), commit]));
    const head = commits.get("HEAD");
    return {
      releases: [...commits]
        .filter(([version]) => isVersion(version) && belongsTo(path, version))
        .map(([version, commit]) => ({ path, version, commit }))
        .sort((a, b) => compareVersions(a.version, b.version)),
      latest: head ? { path, version: commitVersion(head, new Date()), commit: head } : undefined,
    };
  }

  /** Fails if there is no such version, or if it is not the commit that is required. */
  async commit(requirement: Requirement): Promise<string> {
    return (await this.#release(requirement)).commit;
  }

  async manifest(requirement: Requirement): Promise<Manifest> {
    const { path, version } = requirement;
    const { manifest } = await this.#release(requirement);
    return manifest ? manifestFrom(manifest, `${path} ${version}, ${manifestName}`) : { requirements: [] };
  }

  async #release({ path, version, commit: required }: Requirement): Promise<{ commit: string; manifest?: Buffer }> {
    const name = `${commitOf(version) ?? `refs/tags/v${version}`}^{commit}`;
    const [found, manifest] = await this.#read(path, [name, `${name}:${manifestName}`]);
    if (found?.kind !== "commit")
      throw new BuildError(`${path} has no version ${version}. See: kenaz pkg versions ${path}`);
    const commit = found.hash;
    if (!required || commit.startsWith(required)) return { commit, manifest: contentOf(manifest) };
    throw new BuildError(
      `${path} ${version} has changed: it is the commit ${commit}, but ${required} is required. ` +
        `If you trust the change, run: kenaz pkg add ${path} ${version}`,
    );
  }

  /** A link becomes a copy of the file that it leads to, which must be in the repository. */
  async files(requirement: Requirement): Promise<PackageFile[]> {
    const { path, version } = requirement;
    // A package that has moved keeps its files under its old path.
    const folder = `lib/${(await this.manifest(requirement)).path ?? path}/`;
    const commit = await this.commit(requirement);
    const listing = await this.#ask(path, ["ls-tree", "-r", "-z", commit, "--", folder]);
    const entries = [...listing.toString().matchAll(/(\d+) blob (\w+)\t([^\0]+)\0/g)];
    if (entries.length === 0) throw new BuildError(`${path} ${version} has no files in ${folder}.`);
    const refuse = (name: string, reason: string) =>
      new BuildError(`${path} ${version} holds ${JSON.stringify(name)}, ${reason}.`);
    for (const [, , , name] of entries) {
      const isOdd = /\p{Cc}/u.test(name) || name.split("/").some((part) => /^(\.{0,2}|\.git)$/i.test(part));
      if (isOdd || !name.startsWith(folder)) throw refuse(name, "which is no name for a file in its folder");
    }
    const contents = await this.#read(
      path,
      entries.map(([, mode, object, name]) => (mode === linkMode ? `${commit}:${name}` : object)),
    );
    return entries.map(([, mode, , name], at) => {
      const bytes = contentOf(contents[at]);
      if (!bytes) throw refuse(name, "a link that leads to no file in its repository");
      return { path: name.slice(folder.length), bytes, isExecutable: mode === "100755" };
    });
  }

  /** Nothing for a name that is no object's. */
  async #read(path: string, names: readonly string[]): Promise<(GitObject | undefined)[]> {
    const output = await this.#ask(path, ["cat-file", "--batch", "--follow-symlinks"], `${names.join("\n")}\n`);
    let at = 0;
    return names.map(() => {
      const header = output.toString("utf8", at, (at = output.indexOf("\n", at) + 1));
      const [, hash, kind, size] = /(?:(\w+) )?(\w+) (\d+)\n$/.exec(header) ?? [];
      if (!size) return undefined;
      const bytes = output.subarray(at, at + Number(size));
      at += bytes.length + 1;
      return { hash, kind, bytes };
    });
  }

  /** A clone does not change, so each question is put to git once. */
  #ask(...question: [path: string, args: readonly string[], input?: string]): Promise<Buffer> {
    const key = JSON.stringify(question);
    if (!this.#answers.has(key)) this.#answers.set(key, this.#inClone(...question));
    return this.#answers.get(key)!;
  }

  async #inClone(path: string, args: readonly string[], input?: string): Promise<Buffer> {
    const url = urlOf(path);
    if (!this.#clones.has(url)) {
      const folder = join(this.#scratch, String(this.#clones.size));
      this.#options.onProgress?.(`Fetching ${url}`);
      const cloning = this.#git(`Cannot fetch ${path}`, ["clone", "--bare", "--quiet", "--template=", url, folder]);
      this.#clones.set(
        url,
        cloning.then(() => folder),
      );
    }
    return this.#git(`Cannot read ${path}`, [`--git-dir=${await this.#clones.get(url)}`, ...args], input);
  }

  #git(failure: string, args: readonly string[], input = ""): Promise<Buffer> {
    const { isInteractive, signal: given } = this.#options;
    const signal = AbortSignal.any([this.#closing.signal, ...(given ? [given] : [])]);
    const env = isInteractive ? process.env : { GIT_TERMINAL_PROMPT: "0", ...process.env };
    const run = new Promise<Buffer>((resolve, reject) => {
      const child = execFile(
        "git",
        args,
        { encoding: "buffer", maxBuffer: Infinity, env, signal },
        (error, output, messages) => {
          if (!error) resolve(output);
          else if (signal.aborted) reject(signal.reason as Error);
          else if (error.code === "ENOENT") reject(new BuildError("Packages need git, which was not found."));
          else reject(new BuildError(`${failure}. Git says:\n${messages.toString().trim()}`));
        },
      );
      // A git that fails need not read its input.
      child.stdin?.on("error", () => {}).end(input);
    });
    this.#running.add(run);
    return run;
  }
}
