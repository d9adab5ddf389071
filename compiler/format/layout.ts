/** What stands before each token of a file, and how far each is indented if it starts a line. */
import type { Token } from "../syntax/lexer.ts";
import { lineAt, type SourceFile, type Span } from "../syntax/source.ts";

/**
 * All but `line` and `joined` apply within a line, and keep a line break. `kept` is a space if there was any, as it
 * must be wherever a space has a meaning: `f [i]` is no indexing.
 */
export type Gap = "kept" | "none" | "space" | "line" | "joined";

/** The tokens from `first` to `last`. It indents those after its first that no construct inside it does. */
interface Construct {
  readonly first: number;
  readonly last: number;
  readonly indent: (token: number) => number;
}

/** Tokens are known by their position. */
export class Layout {
  readonly source: SourceFile;
  readonly tokens: readonly Token[];
  readonly gaps: Gap[];
  /** For the tokens that have been written: their columns, and those at which their lines start. */
  readonly column: Int32Array;
  readonly margin: Int32Array;
  /** The tokens that start and end at each offset, and the line of each token. */
  readonly #starting: Int32Array;
  readonly #ending: Int32Array;
  readonly #lines: Int32Array;
  /** Those that span lines, by their first token. */
  readonly #constructs: (Construct[] | undefined)[];
  /** Those that have begun, innermost last. */
  readonly #open: Construct[] = [];

  constructor(source: SourceFile, tokens: readonly Token[]) {
    this.source = source;
    this.tokens = tokens;
    this.gaps = new Array<Gap>(tokens.length).fill("kept");
    this.column = new Int32Array(tokens.length);
    this.margin = new Int32Array(tokens.length);
    this.#constructs = new Array<undefined>(tokens.length).fill(undefined);
    this.#starting = new Int32Array(source.text.length + 1);
    this.#ending = new Int32Array(source.text.length + 1);
    this.#lines = new Int32Array(tokens.length);
    for (let position = 0, line = 0; position < tokens.length; position++) {
      const { start, end } = tokens[position];
      while (source.lineStarts[line + 1] <= start) line++;
      this.#lines[position] = line;
      this.#starting[start] = position;
      if (end > start) this.#ending[end] = position;
    }
  }

  first({ span }: { readonly span: Span }): number {
    return this.#starting[span.start];
  }

  last({ span }: { readonly span: Span }): number {
    return this.#ending[span.end];
  }

  /** The first token of a node, or of the parentheses around it, which the syntax tree does not record. */
  outerFirst(node: { readonly span: Span }): number {
    let first = this.first(node);
    let last = this.last(node);
    while (this.tokens[first - 1]?.kind === "(" && this.tokens[++last].kind === ")") first--;
    return first;
  }

  /** Whether the source has a line break between two tokens. */
  spansLines(first: number, last: number): boolean {
    return this.#lines[first] < this.#lines[last];
  }

  sourceColumn({ start }: Token): number {
    return start - this.source.lineStarts[lineAt(this.source, start) - 1];
  }

  startsLine(token: number): boolean {
    return this.gaps[token] === "line" || (token > 0 && this.spansLines(token - 1, token));
  }

  /** A space, unless a line break has been asked for. */
  separate(token: number): void {
    if (this.gaps[token] !== "line") this.gaps[token] = "space";
  }

  /** Of two with the same extent, the later one decides. */
  add(first: number, last: number, indent: Construct["indent"]): void {
    if (!this.spansLines(first, last)) return;
    (this.#constructs[first] ??= []).push({ first, last, indent });
  }

  /** Notes that a token is written after the text of `line`. */
  place(token: number, line: string, startsLine: boolean): void {
    this.column[token] = line.length;
    this.margin[token] = startsLine ? line.length : this.margin[token - 1];
    this.#close(token);
    const starting = this.#constructs[token];
    if (starting) this.#open.push(...starting.sort((a, b) => b.last - a.last));
  }

  /** All tokens before it must have been placed. */
  indentationOf(token: number): number {
    this.#close(token);
    return this.#open.at(-1)?.indent(token) ?? 0;
  }

  /** A comment before a closing bracket belongs to the inside. */
  commentIndentationOf(token: number, indentation: number): number {
    const isClosing = [")", "]", "}"].includes(this.tokens[token].kind) && this.startsLine(token);
    return isClosing ? indentation + 2 : indentation;
  }

  #close(token: number): void {
    while (this.#open.length > 0 && this.#open.at(-1)!.last < token) this.#open.pop();
  }
}
