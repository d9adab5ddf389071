/** The parser's position in a file, and the small pieces of grammar that every part of it uses. */
import type { Attribute, Identifier, Path } from "./ast.ts";
import { fail, fixAt, unlessFaulty } from "./diagnostics.ts";
import { tokenize, type Token, type TokenKind } from "./lexer.ts";
import { endOf, type SourceFile, type Span } from "./source.ts";

/** Every later stage recurses over the tree, so its depth is limited here. Chains of `let` do not count. */
const maximumNesting = 500;

export const declarationKeywords = new Set<TokenKind>(["def", "entry", "type", "module", "open", "import", "local"]);

export class TokenStream {
  readonly file: SourceFile;
  readonly tokens: readonly Token[];
  position = 0;
  depth = 0;
  /** Whether to go on as if what is missing were there, to make the most of half-typed code. */
  isLenient = false;
  /** The items of unfinished lists. An array that grows by itself takes room for 17, and most lists have one or two. */
  readonly #items: unknown[] = [];
  #itemCount = 0;

  constructor(file: SourceFile, tokens: readonly Token[] = tokenize(file.text)) {
    this.file = file;
    this.tokens = tokens;
  }

  get token(): Token {
    return this.tokens[this.position];
  }

  peek(distance: number): Token {
    return this.tokens[Math.min(this.position + distance, this.tokens.length - 1)];
  }

  at(kind: TokenKind): boolean {
    return this.tokens[this.position].kind === kind;
  }

  /** Whether the token touches the one before it. */
  isAdjacent(): boolean {
    return this.peek(-1).end === this.token.start;
  }

  next(): Token {
    return this.tokens[this.position++];
  }

  /** Skips a keyword, punctuation or operator if it is next. */
  accept(text: string): boolean {
    if (this.tokens[this.position].text !== text) return false;
    this.position++;
    return true;
  }

  expect(text: string, opening?: Token): void {
    if (!this.accept(text) && !this.isLenient) this.unexpected(`\`${text}\``, opening, text);
  }

  /** When lenient, a part that cannot be read becomes one of the given kind. */
  leniently<T, Kind>(parse: (input: TokenStream) => T, kind: Kind): T | { kind: Kind; span: Span } {
    if (!this.isLenient) return parse(this);
    return unlessFaulty(() => parse(this)) ?? { kind, span: this.gap };
  }

  /** Just after the last token read. */
  get gap(): Span {
    return endOf(this.spanOf(this.peek(-1)));
  }

  unexpected(expected: string, opening?: Token, missing = ""): never {
    const { kind, text } = this.token;
    if (kind === "invalid") {
      fail(this.spanOf(this.token), text[0] === '"' ? "this string is not closed" : `unexpected character \`${text}\``);
    }
    // What is missing before the next declaration belongs to the line before it.
    const isAfter =
      this.position > 0 && (kind === "end" || (expected !== "a declaration" && declarationKeywords.has(kind)));
    const span = this.spanOf(isAfter ? this.peek(-1) : this.token);
    const labels = opening && [[this.spanOf(opening), `to go with this \`${opening.text}\``] as const];
    fail(
      span,
      `expected ${expected}${isAfter ? " after this" : ""}, but ${kind === "end" ? "the file ends" : `found \`${text}\``}`,
      { labels, fixes: /^[)\]}]$/.test(missing) ? [fixAt(this.gap, `Insert ${expected}`, missing)] : [] },
    );
  }

  spanOf({ start, end }: Token): Span {
    return { file: this.file, start, end };
  }

  /** From the start of a token or span to the end of the last token read. */
  since({ start }: Token | Span): Span {
    return { file: this.file, start, end: this.tokens[this.position - 1].end };
  }

  /** Goes one level deeper. The caller restores `depth`. */
  descend(): void {
    if (++this.depth <= maximumNesting) return;
    fail(this.spanOf(this.token), `this is nested more than ${maximumNesting} levels deep`, {
      notes: ["name some of the parts with `let`"],
    });
  }

  nested<T>(parse: (input: TokenStream) => T): T {
    const { depth } = this;
    this.descend();
    const result = parse(this);
    this.depth = depth;
    return result;
  }

  /** As many items as there are. */
  many<T>(isNext: (input: TokenStream) => boolean, parse: (input: TokenStream) => T): T[] {
    if (!isNext(this)) return [];
    const start = this.#itemCount;
    let end = start;
    do {
      this.#itemCount = end;
      this.#items[end++] = parse(this);
    } while (isNext(this));
    this.#itemCount = start;
    return this.#items.slice(start, end) as T[];
  }

  /** What follows an opening bracket: items separated by commas, with an optional last one, and the closing bracket. */
  list<T>(opening: Token, closing: string, parse: (input: TokenStream) => T, first?: T): T[] {
    const items = first ? [first] : this.token.text === closing ? [] : [parse(this)];
    while (this.accept(",") && this.token.text !== closing) items.push(parse(this));
    this.expect(closing, opening);
    return items;
  }

  identifier(kind: TokenKind = "name", expected = "a name"): Identifier {
    if (!this.at(kind)) return this.isLenient ? { name: "", span: this.gap } : this.unexpected(expected);
    const token = this.next();
    return { name: kind === "constructor" ? token.text.slice(1) : token.text, span: this.spanOf(token) };
  }

  field(): Identifier {
    return this.identifier(
      this.at("integer") && /^(0|[1-9]\d*)$/.test(this.token.text) ? "integer" : "name",
      "a field",
    );
  }

  path(): Path {
    const path = [this.identifier()];
    while (this.at(".") && this.peek(1).kind === "name") {
      this.next();
      path.push(this.identifier());
    }
    return path;
  }

  atParenthesisedOperator(): boolean {
    return this.at("(") && this.peek(1).kind === "operator" && this.peek(2).kind === ")";
  }

  /** An operator that is being defined. */
  operatorName(): Identifier {
    const operator = this.identifier("operator", "an operator");
    if (operator.name === "!") fail(operator.span, "`!` is a prefix operator, and cannot be used as an infix one");
    if (/^\w/.test(operator.name)) fail(operator.span, "a name that is being defined cannot be qualified");
    return operator;
  }

  /** `name` or `(operator)`. */
  bindingName(): Identifier {
    if (!this.atParenthesisedOperator()) return this.identifier();
    this.next();
    const operator = this.operatorName();
    this.next();
    return operator;
  }

  /** `#[attribute]`. */
  attribute(): Attribute {
    const opening = this.next();
    const attribute = attributeBody(this);
    this.expect("]", opening);
    return attribute;
  }
}

function attributeBody(input: TokenStream): Attribute {
  const { name } = input.identifier(input.at("integer") ? "integer" : "name", "an attribute");
  return { name, arguments: input.at("(") ? input.list(input.next(), ")", () => input.nested(attributeBody)) : [] };
}
