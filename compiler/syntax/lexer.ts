/** Futhark text to tokens. It never fails: what it cannot read becomes an `invalid` token. */

// prettier-ignore
export const keywords = [
  "true", "false", "if", "then", "else", "def", "let", "loop", "in", "val", "for", "do", "with", "local", "open",
  "include", "import", "type", "entry", "module", "while", "assert", "match", "case",
] as const;

// prettier-ignore
export type Punctuation =
  | "(" | ")" | "[" | "]" | "{" | "}" | "," | "_" | "\\" | "'" | "'^" | "'~" | "`" | "#[" | "~" | "?" | "???"
  | ":" | ":>" | "=" | "->" | "." | ".." | "..." | "..<" | "..>";

/** Keywords and punctuation are their own kinds. An `operator` may be qualified (`f32.+`); a `name` never is. */
export type TokenKind =
  | (typeof keywords)[number]
  | Punctuation
  | "name"
  | "operator"
  | "constructor"
  | "integer"
  | "float"
  | "character"
  | "string"
  | "comment"
  | "invalid"
  | "end";

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const keywordKinds = new Map<string, TokenKind>([...keywords.map((word) => [word, word] as const), ["_", "_"]]);

const digits = String.raw`\d[\d_]*`;
const hexDigits = String.raw`[\da-fA-F][\da-fA-F_]*`;
const exponent = String.raw`[eE][+-]?${digits}`;
const floatSuffix = "f(?:16|32|64)";
const symbol = String.raw`[-+*/%=!><|&^][-+*/%=!><|&^.]*`;
const sticky = (source: string) => new RegExp(source, "y");

const patterns = {
  // Unicode classes take milliseconds to compile, so they are tried only where the text needs them.
  asciiName: /[A-Za-z_][\w']*/y,
  name: /[\p{L}_][\p{L}\p{N}_']*/uy,
  qualifiedOperator: sticky(String.raw`(?:\.[A-Za-z_][\w']*)*\.${symbol}`),
  operator: sticky(symbol),
  comment: /[^\r\n]*/y,
  float: sticky(
    String.raw`0[xX]${hexDigits}\.${hexDigits}[pP][+-]?${digits}(?:${floatSuffix})?|${digits}_*${floatSuffix}|` +
      String.raw`(?:(?:${digits})?\.${digits}(?:${exponent})?|${digits}${exponent})(?:${floatSuffix})?`,
  ),
  integer: sticky(String.raw`(?:0[xX]${hexDigits}|0[bB][01][01_]*|${digits})(?:[iu](?:8|16|32|64))?`),
  field: /\d+/y,
  character: /'(?:[^\\'\n]|\\(?:[^\n]|\w+))'/uy,
  string: /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/y,
  punctuation: /[()[\]{},\\`~]|'[~^]?|#\[|\?\?\?|\?|:>?|\.\.[.<>]?|\./y,
  invalid: /"[^\r\n]*|./suy,
};

const isDigit = (character: string) => character >= "0" && character <= "9";
const isSpace = (character: string) => character <= " " || (character > "~" && /\s/.test(character));

/** After these, a dot with no space before it selects a field: `pair.0.1` holds no floats. */
const selectable = new Set<TokenKind | undefined>(["name", ")", "]", "}", "integer"]);

/** The tokens of a text from an offset on, ending with one of kind `end`. */
export function tokenize(text: string, { comments = false, from = 0 } = {}): Token[] {
  const tokens: Token[] = [];
  let start = from;
  let end = 0;
  let adjacent: TokenKind | undefined;

  function matches(pattern: RegExp, from = start): boolean {
    pattern.lastIndex = from;
    if (!pattern.test(text)) return false;
    end = pattern.lastIndex;
    return true;
  }

  function matchesName(from: number): boolean {
    const isAscii = matches(patterns.asciiName, from);
    return text[isAscii ? end : from] > "~" ? matches(patterns.name, from) : isAscii;
  }

  function scan(): TokenKind {
    const first = text[start];
    if (matchesName(start)) {
      const keyword = keywordKinds.get(text.slice(start, end));
      return keyword ?? (text[end] === "." && matches(patterns.qualifiedOperator, end) ? "operator" : "name");
    }
    if (isDigit(first)) {
      if (adjacent === "." && matches(patterns.field)) return "integer";
      if (matches(patterns.float)) return "float";
      if (matches(patterns.integer)) return "integer";
    }
    if (first === "." && !selectable.has(adjacent) && adjacent !== "(" && matches(patterns.float)) return "float";
    if (text.startsWith("--", start) && matches(patterns.comment)) return "comment";
    if (first === "'" && matches(patterns.character)) return "character";
    if (matches(patterns.punctuation)) return text.slice(start, end) as Punctuation;
    if (matches(patterns.operator)) {
      const operator = text.slice(start, end);
      return operator === "=" || operator === "->" ? operator : "operator";
    }
    if (first === "#" && matchesName(start + 1)) return "constructor";
    if (matches(patterns.string)) return "string";
    matches(patterns.invalid);
    return "invalid";
  }

  while (start < text.length) {
    if (isSpace(text[start])) {
      adjacent = undefined;
      start++;
      continue;
    }
    const kind = scan();
    if (comments || kind !== "comment") tokens.push({ kind, text: text.slice(start, end), start, end });
    adjacent = kind;
    start = end;
  }
  tokens.push({ kind: "end", text: "", start, end: start });
  return tokens;
}
