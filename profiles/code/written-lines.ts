/** Links code with a source that a person wrote, where the tools' line numbers are the source's own. */
import { basename } from "node:path";
import type { SourceText } from "../../compiler/driver/sources.ts";
import type { SourceRange } from "../../compiler/syntax/source.ts";

/** A path as a compiler quotes it, with the bytes that are not ASCII in octal. */
export const unquotedPath = (quoted: string): string =>
  quoted.replace(
    /(?:\\[0-7]{3})+|\\(.)/g,
    (octals, plain?: string) =>
      plain ??
      Buffer.from(
        octals
          .split("\\")
          .slice(1)
          .map((octal) => parseInt(octal, 8)),
      ).toString(),
  );

export class WrittenLines {
  /** Each line that was asked for, as a listing's `sources` holds it. */
  readonly sources: SourceRange[][] = [];
  readonly #files: readonly { readonly path: string; readonly lines: readonly string[] }[];
  readonly #positions = new Map<string, number>();

  constructor(files: readonly SourceText[]) {
    this.#files = files.map(({ path, text }) => ({ path, lines: text.replace(/^\uFEFF/, "").split(/\r\n?|\n/) }));
  }

  /** A tool may shorten a path, or put a folder before it. Nothing if the file is not the program's. */
  find(named: string, line: number): { range: SourceRange; text: string } | undefined {
    const path = unquotedPath(named).replace(/^(\.\.?\/)+/, "");
    const file =
      this.#files.find((it) => it.path === path) ??
      this.#files.find(
        (it) => basename(it.path) === basename(path) && (it.path.endsWith(`/${path}`) || path.endsWith(it.path)),
      );
    const text = file?.lines[line - 1];
    if (!file || text === undefined) return undefined;
    const [column, endColumn] = [Math.max(0, text.search(/\S/)) + 1, text.trimEnd().length + 1];
    return { range: { file: file.path, line, column, endLine: line, endColumn }, text: text.trim() };
  }

  /** In `sources`, or -1. */
  positionOf(named: string, line: number): number {
    const key = `${named}:${line}`;
    if (!this.#positions.has(key)) {
      const found = this.find(named, line);
      this.#positions.set(key, found ? this.sources.push([found.range]) - 1 : -1);
    }
    return this.#positions.get(key) ?? -1;
  }

  /** For each line of C that has `#line` in it. */
  positionsInC(text: string): number[] {
    let [file, line] = ["", 0];
    return text.split("\n").map((row) => {
      const [, number, name] = /^\s*#\s*line\s+(\d+)(?:\s+"(.*)")?/.exec(row) ?? [];
      if (!number) return this.positionOf(file, line++);
      [file, line] = [name ?? file, +number];
      return -1;
    });
  }

  /** Gives a function from a line of assembly to the position that it names: -1 if another file's, and nothing if none. */
  readerOf(assembly: string): (row: string) => number | undefined {
    const files = new Map<string, string>();
    for (const [, number, folder, name] of assembly.matchAll(/^\s*\.file\s+(\d+)\s+(?:"([^"]*)"\s+)?"([^"]*)"/gm))
      files.set(number, folder && !name.startsWith("/") ? `${folder}/${name}` : name);
    return (row) => {
      const [, number, numbered] = /^\s*\.loc\s+(\d+)\s+(\d+)/.exec(row) ?? [];
      if (number) return this.positionOf(files.get(number) ?? "", +numbered);
      const [, file, line] =
        /^\s*\/\/## File "([^"]*)", line (\d+)/.exec(row) ?? /^(?:; )?(\/.*):(\d+)(?: \(.*\))?$/.exec(row) ?? [];
      return file ? this.positionOf(file, +line) : undefined;
    };
  }
}
