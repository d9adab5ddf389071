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
  punctuation: /'[~^]?|#\[|\?\?\?|\?|:>?|\.\.[.<>]?|\./y,
  invalid: /"[^\r\n]*|./suy,
};

const isDigit = (character: string) => character >= "0" && character <= "9";

/** What a token can be, by its first character. Most are told by that alone. */
const [other, space, letter, symbolic, bracket] = [0, 1, 2, 3, 4];
const classes = Uint8Array.from({ length: 128 }, (_, code) =>
  Math.max(
    other,
    [/^$/, /[\0- ]/, /[A-Za-z_]/, sticky(symbol), /[()[\]{},\\`~]/].findIndex((it) =>
      it.test(String.fromCharCode(code)),
    ),
  ),
);

/** After these, a dot with no space before it selects a field: `pair.0.1` holds no floats. */
const selectable = new Set<TokenKind | undefined>(["name", ")", "]", "}", "integer"]);

/** Where a match ends, or 0. */
function endOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

function endOfName(text: string, from: number): number {
  const end = endOf(patterns.asciiName, text, from);
  const following = end || from;
  return following < text.length && text.charCodeAt(following) > 126 ? endOf(patterns.name, text, from) : end;
}

function tokenOf(kind: TokenKind, text: string, start: number, end: number): Token {
  return { kind, text: text.slice(start, end), start, end };
}

function wordAt(text: string, start: number, end: number): Token {
  const word = text.slice(start, end);
  const keyword = keywordKinds.get(word);
  if (keyword) return { kind: keyword, text: keyword, start, end };
  const qualified = text.startsWith(".", end) ? endOf(patterns.qualifiedOperator, text, end) : 0;
  return qualified ? tokenOf("operator", text, start, qualified) : { kind: "name", text: word, start, end };
}

function operatorAt(text: string, start: number): Token {
  if (text.startsWith("--", start)) return tokenOf("comment", text, start, endOf(patterns.comment, text, start));
  const end = endOf(patterns.operator, text, start);
  const word = text.slice(start, end);
  return { kind: word === "=" ? "=" : word === "->" ? "->" : "operator", text: word, start, end };
}

/** `adjacent` is the kind of the token before it, if they touch. */
function otherAt(text: string, start: number, adjacent: TokenKind | undefined): Token {
  const first = text[start];
  let end;
  if (isDigit(first)) {
    if (adjacent === ".") return tokenOf("integer", text, start, endOf(patterns.field, text, start));
    if ((end = endOf(patterns.float, text, start))) return tokenOf("float", text, start, end);
    return tokenOf("integer", text, start, endOf(patterns.integer, text, start));
  }
  if (first === "." && !selectable.has(adjacent) && adjacent !== "(" && (end = endOf(patterns.float, text, start)))
    return tokenOf("float", text, start, end);
  if (first === "'" && (end = endOf(patterns.character, text, start))) return tokenOf("character", text, start, end);
  if ((end = endOf(patterns.punctuation, text, start)))
    return tokenOf(text.slice(start, end) as Punctuation, text, start, end);
  if (first === "#" && (end = endOfName(text, start + 1))) return tokenOf("constructor", text, start, end);
  if ((end = endOf(patterns.string, text, start))) return tokenOf("string", text, start, end);
  if ((end = endOfName(text, start))) return wordAt(text, start, end);
  return tokenOf("invalid", text, start, endOf(patterns.invalid, text, start));
}

/** Visits the tokens and comments of a text from an offset on, ending with one of kind `end`. */
export function forEachToken(text: string, from: number, visit: (token: Token) => void): void {
  let start = from;
  let adjacent: TokenKind | undefined;
  while (start < text.length) {
    const code = text.charCodeAt(start);
    const kind = code < 128 ? classes[code] : /\s/.test(text[start]) ? space : other;
    if (kind === space) {
      adjacent = undefined;
      start++;
      continue;
    }
    let token: Token;
    if (kind === letter) token = wordAt(text, start, endOfName(text, start));
    else if (kind === bracket) token = { kind: text[start] as Punctuation, text: text[start], start, end: start + 1 };
    else token = kind === symbolic ? operatorAt(text, start) : otherAt(text, start, adjacent);
    visit(token);
    adjacent = token.kind;
    start = token.end;
  }
  visit(tokenOf("end", text, start, start));
}

export function tokenize(text: string, { comments = false, from = 0 } = {}): Token[] {
  const tokens: Token[] = [];
  forEachToken(text, from, (token) => (comments || token.kind !== "comment") && tokens.push(token));
  return tokens;
}
