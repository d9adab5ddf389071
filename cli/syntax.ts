/** The commands that parse a program, but need no types: `check-syntax`, `imports`, `defs`, `hash` and `tokens`. */
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { normalize } from "node:path";
import { rangeText } from "../compiler/core/origins.ts";
import { sourceBytes } from "../compiler/driver/read-file.ts";
import { fail, ProgramError } from "../compiler/syntax/diagnostics.ts";
import { importedPath } from "../compiler/imports.ts";
import { forEachToken } from "../compiler/syntax/lexer.ts";
import { canonicalText, definitionsOf } from "../compiler/syntax/outline.ts";
import { type ParsedFile, parseFile } from "../compiler/syntax/parser.ts";
import { rangeOf, sourceFile } from "../compiler/syntax/source.ts";
import { RunError } from "../profiles/failure.ts";
import { writePieces } from "./output.ts";

function readSource(path: string): string {
  if (statSync(path).isDirectory()) throw new RunError("input", `${path} is a folder, not a program.`);
  return new TextDecoder().decode(sourceBytes(path));
}

export function parse(path: string): ParsedFile {
  const parsed = parseFile(sourceFile(path, readSource(path)));
  if (parsed.diagnostics.length > 0) throw new ProgramError(parsed.diagnostics);
  return parsed;
}

/** By path, each file after those that it imports. The prelude is left out. */
function parseAll(path: string, files = new Map<string, ParsedFile>(), open: readonly string[] = []) {
  const parsed = parse(path);
  for (const { path: name, span } of parsed.imports) {
    const imported = importedPath(path, name);
    if (imported.startsWith("/prelude/") || files.has(imported)) continue;
    if ([...open, normalize(path)].includes(imported)) fail(span, "files cannot import each other in a circle");
    if (!statSync(imported, { throwIfNoEntry: false })?.isFile()) fail(span, `cannot find the file ${imported}`);
    parseAll(imported, files, [...open, normalize(path)]);
  }
  return files.set(path, parsed);
}

const print = (lines: readonly string[]) => writePieces(lines.length > 0 ? [`${lines.join("\n")}\n`] : []);

export const imports = (path: string) => print([...parseAll(path).keys()]);

export function defs(path: string): Promise<void> {
  const found = definitionsOf([...parseAll(path).values()].flatMap(({ declarations }) => declarations));
  return print(
    found.map(({ kind, name, span }) => `${kind === "type" ? kind : "value"} ${name.name} ${rangeText(rangeOf(span))}`),
  );
}

export function hash(path: string): Promise<void> {
  const digest = createHash("sha256");
  for (const { declarations } of parseAll(path).values()) digest.update(canonicalText(declarations));
  return print([digest.digest("hex").slice(0, 32)]);
}

export function tokens(path: string): Promise<void> {
  const lines: string[] = [];
  forEachToken(readSource(path), 0, ({ kind, text }) => {
    if (kind !== "comment" && kind !== "end") lines.push(kind === text ? text : `${kind} ${text}`);
  });
  return print(lines);
}
