/**
 * Makes one text of a file, its own headers and some macros, with `#line` to say where each line is from. So unsaved
 * text can be compiled, a cache needs no other key, and another machine needs no other file.
 */
import { dirname, resolve } from "node:path";
import { readSource, type Overlay, type SourceText } from "../../compiler/driver/sources.ts";
import { RunError } from "../failure.ts";
import { isSource } from "../language-text.ts";

export interface Translation {
  readonly text: string;
  /** The main file first. */
  readonly sources: readonly SourceText[];
  /** The headers that are left to the compiler. */
  readonly libraries: readonly string[];
}

export interface Surroundings {
  readonly unsaved?: Overlay;
  /** These take the place of the source's own definitions. */
  readonly macros?: Readonly<Record<string, string>>;
  /** More places for headers. */
  readonly folders?: readonly string[];
}

const mostCharacters = 2 ** 24;

export const linesOf = (text: string): string[] => text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);

/** Keeps the lines where they are. */
export const withoutComments = (text: string): string =>
  text.replace(/\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'/g, (found) =>
    found.startsWith("/") ? found.replace(/[^\n]/g, " ") : found,
  );

export function translate(main: string, { unsaved = {}, macros = {}, folders = [] }: Surroundings): Translation {
  const sources = new Map<string, string>();
  const libraries = new Set<string>();
  /** Files that have nothing more to add: those being read, and guarded ones that were included unconditionally. */
  const spent = new Set<string>();
  const definitionOf = (name: string) => `#define ${name} ${macros[name].replace(/\s+/g, " ")}`;
  /** These come first. The rest stay where the source defines them, since one such as N would upset a library's headers. */
  const undefinedYet = new Set(Object.keys(macros));
  const output: string[] = [];
  let characters = 0;

  function isThere(path: string): boolean {
    const text = sources.get(path) ?? unsaved[path] ?? readSource(path);
    if (text !== undefined) sources.set(path, text);
    return text !== undefined;
  }

  function include(path: string, isCertain: boolean): void {
    if (spent.has(path)) return;
    const lines = linesOf(sources.get(path) ?? "");
    const bare = withoutComments(lines.join("\n"));
    if ((characters += bare.length) > mostCharacters)
      throw new RunError("input", "With its own headers the program is larger than 16 MiB.");
    const hasGuard = /^\s*#\s*ifndef\s+(\w+)\s*#\s*define\s+\1\s*$/my.test(bare);
    const once = /^[ \t]*#\s*pragma\s+once\b/m.test(bare) && `KZ_ONCE_${[...sources.keys()].indexOf(path)}`;
    const mark = (line: number) => `#line ${line} ${JSON.stringify(path)}`;
    let depth = hasGuard ? -1 : 0;
    let absentName = "";

    spent.add(path);
    output.push(...(once ? [`#ifndef ${once}`, `#define ${once}`] : []), mark(1));
    for (const [at, line] of bare.split("\n").entries()) {
      const [, directive = "", rest = ""] = /^\s*#\s*(\w+)\s*(.*)/.exec(line) ?? [];
      const [, opening, name] = (directive === "include" && /^(["<])(.+?)[">]/.exec(rest)) || [];
      // What is included is stored with the run, so from outside the folder only source files are.
      const places =
        name && (isSource(name) || !/^\/|\.\.\//.test(name))
          ? [...(opening === '"' ? [dirname(path)] : []), ...folders]
          : [];
      const header = places.map((folder) => resolve(folder, name)).find(isThere);
      depth += directive.startsWith("if") ? 1 : directive === "endif" ? -1 : 0;
      if (header) include(header, isCertain && depth <= 0);
      else if (name) libraries.add(name);
      const [macro] = /^\w*/.exec(rest)!;
      if (/^(if|el|endif)/.test(directive)) absentName = directive === "ifndef" ? macro : "";
      const isReplaced = directive === "define" && Object.hasOwn(macros, macro) && !rest.endsWith("\\");
      if (isReplaced && isCertain && depth <= Number(macro === absentName)) undefinedYet.delete(macro);
      const isDropped = header || isReplaced || (directive === "pragma" && rest.trim() === "once");
      // A comment that starts on a line that is dropped may go on.
      const kept = isDropped ? (/\/\*(?!.*\*\/).*/.exec(lines[at])?.[0] ?? "") : lines[at];
      output.push(isReplaced ? `${definitionOf(macro)} ${kept}` : kept);
      if (header) output.splice(-1, 0, mark(at + 1));
      // Marks in a branch that is not taken are skipped, while the lines of its headers are counted.
      else if (/^(el|endif)/.test(directive) && sources.size > 1 && !/\/\*|\\$/.test(lines[at]))
        output.push(mark(at + 2));
    }
    if (once) output.push("#endif");
    if (!(isCertain && (hasGuard || once))) spent.delete(path);
  }

  if (!isThere(main)) throw new RunError("input", `There is no file ${main}.`);
  if (sources.get(main)?.includes("\0")) throw new RunError("input", `${main} is not UTF-8 text.`);
  include(main, true);
  return {
    text: `${[...undefinedYet].map(definitionOf).concat(output).join("\n")}\n`,
    sources: [...sources].map(([path, text]) => ({ path, text })),
    libraries: [...libraries],
  };
}
