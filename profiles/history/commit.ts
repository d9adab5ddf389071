/** The git commit that a program comes from. */
import { execFile } from "node:child_process";
import { dirname, relative } from "node:path";
import { promisify } from "node:util";
import type { SourceText } from "../../compiler/driver/sources.ts";

const withoutSavingStyle = (text: string) => text.replace(/[\r\uFEFF]/g, "");

/** Its hash, followed by `+` if the sources are not as committed. Nothing outside a repository, or without git. */
export async function commitOf(sources: readonly SourceText[]): Promise<string | undefined> {
  const cwd = dirname(sources[0].path);
  // A repository's own settings could otherwise make git fetch a missing object, with any command that they name.
  const env = { ...process.env, GIT_ALLOW_PROTOCOL: "" };
  const git = (...args: string[]) =>
    promisify(execFile)("git", args, { cwd, env, maxBuffer: Infinity }).then(
      ({ stdout }) => stdout,
      () => undefined,
    );
  const hash = (await git("rev-parse", "--verify", "HEAD"))?.trim();
  if (!hash) return undefined;
  // Packages are fetched, and seldom committed.
  const own = sources.filter(({ path }) => !/(^|\/)lib\//.test(relative(cwd, path)));
  const committed = await git("show", "--no-textconv", ...own.map(({ path }) => `${hash}:./${relative(cwd, path)}`));
  const isSame = withoutSavingStyle(committed ?? "") === withoutSavingStyle(own.map(({ text }) => text).join(""));
  return isSame ? hash : `${hash}+`;
}
