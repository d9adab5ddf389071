/** The text of `futhark.pkg`. Comments stay with the line that they stand on or before. */
import { checkPath, checkVersion } from "./versions.ts";

export const manifestName = "futhark.pkg";

export interface Requirement {
  readonly path: string;
  /** The oldest that will do. */
  readonly version: string;
  /** The commit that the version's tag must name. */
  readonly commit?: string;
  readonly comments?: readonly string[];
}

export interface Manifest {
  /** Absent in a project that only uses packages. */
  readonly path?: string;
  readonly requirements: readonly Requirement[];
  readonly comments?: Partial<Record<"package" | "require" | "last" | "end", readonly string[]>>;
}

/** Throws a `SyntaxError` that starts with the line's number. */
export function parseManifest(text: string): Manifest {
  const words = text.split(/\r\n?|\n/).flatMap((whole, at) => {
    const [, code, comment] = /^(.*?)(?:(?<![^\s{}])(--.*))?$/s.exec(whole.trim())!;
    const found = [...(comment ? [comment] : []), ...(code.match(/[{}]|#?[^\s{}#]+|#/g) ?? [])];
    return found.map((word) => ({ word, line: at + 1 }));
  });
  let at = 0;
  let waiting: string[] = [];
  function peek(): string {
    while (words.at(at)?.word.startsWith("--")) waiting.push(words[at++].word);
    return words.at(at)?.word ?? "";
  }
  const comments = () => (peek(), waiting.splice(0));
  const take = () => (peek(), words.at(at++)?.word ?? "");
  function expect(word: string, wanted = JSON.stringify(word)): void {
    const found = take();
    if (found !== word)
      throw new SyntaxError(`expected ${wanted}, but found ${found ? JSON.stringify(found) : "the end"}`);
  }

  function requirement(): Requirement {
    const before = comments();
    const path = checkPath(take());
    const version = checkVersion(path, take());
    if (!peek().startsWith("#")) return { path, version, comments: before };
    const commit = take().slice(1);
    if (!/^[\da-f]{7,64}$/.test(commit)) throw new SyntaxError(`#${commit} is not the hash of a commit`);
    return { path, version, commit, comments: before };
  }

  try {
    if (text.includes("\0")) throw new SyntaxError("this is not UTF-8 text; save it as that");
    const first = peek() === "package" ? comments() : [];
    const path = peek() === "package" && take() ? checkPath(take()) : undefined;
    const [require, requirements] = [comments(), new Array<Requirement>()];
    let last: string[] = [];
    if (peek() !== "") {
      expect("require", path ? '"require"' : '"package" or "require"');
      expect("{");
      while (peek() !== "}" && peek() !== "") requirements.push(requirement());
      [last, waiting] = [waiting, []];
      expect("}");
      expect("", "nothing more");
    }
    return { path, requirements, comments: { package: first, require, last, end: waiting } };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new SyntaxError(`${words.at(Math.min(at, words.length) - 1)?.line ?? 1}: ${error.message}`, { cause: error });
  }
}

export function manifestText({ path, requirements, comments = {} }: Manifest): string {
  const listed = requirements.flatMap(({ path, version, commit, comments = [] }) => [
    ...comments,
    `${path} ${version}${commit ? ` #${commit}` : ""}`,
  ]);
  return [
    ...(path ? [...(comments.package ?? []), `package ${path}`, ""] : []),
    ...(comments.require ?? []),
    "require {",
    ...[...listed, ...(comments.last ?? [])].map((line) => `  ${line}`),
    "}",
    ...(comments.end ?? []),
    "",
  ].join("\n");
}

/** Replaces any requirement of the same package, whose comments stay. */
export function withRequirement(manifest: Manifest, added: Requirement): Manifest {
  const { requirements } = manifest;
  const replaced = requirements.map((old) => (old.path === added.path ? { ...added, comments: old.comments } : old));
  return {
    ...manifest,
    requirements: requirements.some(({ path }) => path === added.path) ? replaced : [...replaced, added],
  };
}
