/**
 * Lays out a program. Only white space changes: the tokens and comments are written out in their order, so nothing
 * can be lost. What is on one line stays so, and the author's line breaks are kept.
 */
import { ProgramError } from "../syntax/diagnostics.ts";
import { forEachToken, tokenize, type Token } from "../syntax/lexer.ts";
import { parseFile } from "../syntax/parser.ts";
import { sourceFile } from "../syntax/source.ts";
import { Layout } from "./layout.ts";
import { layOut } from "./rules.ts";

/** Keeps a byte order mark and the kind of line ending. Throws a `ProgramError` if the text has a syntax error. */
export function format(path: string, original: string): string {
  const source = sourceFile(path, original.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"));
  const all = tokenize(source.text, { comments: true });
  const tokens = all.filter(({ kind }) => kind !== "comment");
  const { declarations, diagnostics } = parseFile(source, tokens);
  if (diagnostics.length > 0) throw new ProgramError(diagnostics);
  const layout = new Layout(source, tokens);
  layOut(layout, declarations);
  const text = write(layout, all);
  if (text !== source.text && !hasTokens(text, all)) throw new Error(`formatting would change ${path}`);
  const ending = /\r\n?|\n/.exec(original)?.[0] ?? "\n";
  return (original.startsWith("\uFEFF") ? "\uFEFF" : "") + (ending === "\n" ? text : text.replaceAll("\n", ending));
}

function hasTokens(text: string, wanted: readonly Token[]): boolean {
  let [position, areSame] = [0, true];
  forEachToken(text, 0, (token) => (areSame &&= token.text === wanted[position++].text.trimEnd()));
  return areSame;
}

function write(layout: Layout, all: readonly Token[]): string {
  const { source } = layout;
  const lines: string[] = [];
  let line = "";
  let previous: Token | undefined;
  function breaksBefore({ start }: Token): number {
    let breaks = previous ? 0 : 1;
    for (let at = previous?.end ?? start; at < start; at++) if (source.text[at] === "\n") breaks++;
    return breaks;
  }

  function startLine(token: Token, indentation: number): void {
    if (previous) lines.push(line);
    if (previous && breaksBefore(token) > 1) lines.push("");
    line = " ".repeat(Math.max(indentation, 0));
  }

  function writeComments(comments: readonly Token[], indentation: number): void {
    // A test block is one only at the margin, so it is neither moved there nor away.
    const isTestBlock = comments.some(({ text }) => /^--\s*==\s*$/.test(text));
    for (const comment of comments) {
      if (breaksBefore(comment) > 0) startLine(comment, isTestBlock ? layout.sourceColumn(comment) : indentation);
      else line += " ".repeat(Math.max(comment.start - previous!.end, 1));
      line += comment.text.trimEnd();
      previous = comment;
    }
  }

  const comments: Token[] = [];
  let position = 0;
  for (const token of all) {
    if (token.kind === "comment") {
      comments.push(token);
      continue;
    }
    const gap = layout.gaps[position];
    const isBroken = comments.length > 0 || gap === "line" || (breaksBefore(token) > 0 && gap !== "joined");
    const indentation = isBroken || token.kind === "end" ? layout.indentationOf(position) : 0;
    if (comments.length > 0) writeComments(comments.splice(0), layout.commentIndentationOf(position, indentation));
    if (token.kind === "end") break;
    if (isBroken) startLine(token, indentation);
    else if (gap === "kept" ? token.start > previous!.end : gap !== "none") line += " ";
    layout.place(position++, line, isBroken);
    line += token.text;
    previous = token;
  }
  return previous ? `${[...lines, line].join("\n")}\n` : "";
}
