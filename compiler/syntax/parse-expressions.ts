/** The grammar of expressions, by precedence climbing. */
import type {
  Binding,
  Case,
  Definition,
  Expression,
  Field,
  Identifier,
  Index,
  LoopForm,
  Name,
  Pattern,
  Step,
} from "./ast.ts";
import { fail } from "./diagnostics.ts";
import type { Token, TokenKind } from "./lexer.ts";
import { literalKinds, negated, parseLiteral, parseString } from "./literals.ts";
import {
  parseAnnotation,
  parseParameters,
  parsePattern,
  parseSizeNames,
  parseType,
  parseTypeParameters,
  parseTypeTerm,
} from "./parse-types.ts";
import type { Span } from "./source.ts";
import type { TokenStream } from "./token-stream.ts";

/** Loosest first. An operator binds like the longest of these that it starts with. */
const levels = [
  [":", ":>"],
  ["..", "...", "..<", "..>"],
  ["`"],
  ["with"],
  ["|>"],
  ["<|"],
  ["||"],
  ["&&"],
  ["<=", ">=", ">", "<", "=", "!"],
  ["&", "^", "|"],
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "%"],
  ["**"],
];
const levelOf = new Map(levels.flatMap((starts, level) => starts.map((start) => [start, level] as const)));
const rangeLevel = levelOf.get("..")!;
const rightAssociative = levelOf.get("<|")!;

const qualifiers = /^(?:[\w'\x80-\uffff]+\.)*/;
const isQualified = (operator: string) => !levelOf.has(operator[0]);

/** How tightly the token binds as an infix operator, or -1 if it is not one. */
function precedence({ kind, text }: Token): number {
  if (kind !== "operator") return kind === "=" ? -1 : (levelOf.get(kind) ?? -1);
  const symbol = isQualified(text) ? text.replace(qualifiers, "") : text;
  return levelOf.get(symbol.slice(0, 2)) ?? levelOf.get(symbol[0])!;
}

/** Takes the infix operators of `level` and tighter ones. It leaves an operator that ends a section, as in `(x +)`. */
export function parseExpression(input: TokenStream, level = 0): Expression {
  const { depth, token: first } = input;
  input.descend();
  let left: Expression = input.leniently(operand, "hole" as const);
  for (let own = precedence(input.token); own >= level && !atSectionEnd(input); own = precedence(input.token)) {
    input.descend();
    left = infix(input, first, left, own);
  }
  input.depth = depth;
  return left;
}

function atSectionEnd(input: TokenStream): boolean {
  let length = 1;
  if (input.at("`")) while (input.peek(length).kind !== "end" && input.peek(length++).kind !== "`");
  return (input.at("`") || input.at("operator")) && input.peek(length).kind === ")";
}

function infix(input: TokenStream, first: Token, left: Expression, level: number): Expression {
  if (input.at(":") || input.at(":>")) {
    const kind = input.next().kind === ":" ? "ascription" : "coerce";
    const type = parseType(input);
    return { kind, span: input.since(first), value: left, type };
  }
  if (input.accept("with")) {
    const path = updatePath(input);
    input.expect("=");
    const value = parseExpression(input, level + 1);
    return { kind: "update", span: input.since(first), target: left, path, value };
  }
  if (level === rangeLevel) {
    const second = input.accept("..") ? parseExpression(input, level + 1) : undefined;
    const operator = input.token.kind;
    if (operator !== "..." && operator !== "..<" && operator !== "..>") input.unexpected("`...`, `..<` or `..>`");
    input.next();
    const end = parseExpression(input, level + 1);
    return { kind: "range", span: input.since(first), start: left, second, operator, end };
  }
  const operator = infixOperator(input);
  const right = parseExpression(input, level === rightAssociative ? level : level + 1);
  return { kind: "infix", span: input.since(first), operator, left, right };
}

function infixOperator(input: TokenStream): Name {
  const token = input.next();
  if (token.kind === "`") {
    const path = input.path();
    input.expect("`", token);
    return { kind: "name", span: input.since(token), path };
  }
  const span = input.spanOf(token);
  if (token.text === "!") fail(span, "`!` is a prefix operator, and cannot be used as an infix one");
  return isQualified(token.text) ? qualifiedOperator(token, span) : nameOf({ name: token.text, span });
}

function qualifiedOperator(token: Token, span: Span): Name {
  const prefix = qualifiers.exec(token.text)![0];
  let start = token.start;
  const path = [...prefix.split(".").slice(0, -1), token.text.slice(prefix.length)].map((name) => {
    const part = { name, span: { file: span.file, start, end: start + name.length } };
    start += name.length + 1;
    return part;
  });
  return { kind: "name", span, path };
}

function operand(input: TokenStream): Expression {
  const first = input.token;
  switch (first.kind) {
    case "let":
      return block(input);
    case "if":
      return conditional(input);
    case "match":
      return match(input);
    case "loop":
      return loop(input);
    case "\\":
      return lambda(input);
    case "assert": {
      input.next();
      const condition = atom(input);
      const body = parseExpression(input);
      return { kind: "assert", span: input.since(first), condition, body };
    }
    case "#[": {
      const attribute = input.attribute();
      const body = parseExpression(input);
      return { kind: "attribute", span: input.since(first), attribute, body };
    }
    case "constructor": {
      const { name } = input.identifier("constructor");
      const payload = atoms(input);
      return { kind: "constructor", span: input.since(first), name, payload };
    }
  }
  if (first.text === "-" || first.text === "!") {
    input.next();
    const inner = input.nested(operand);
    const span = input.since(first);
    const literal = first.text === "-" && inner.kind === "literal" ? negated(inner, span) : undefined;
    // An integer zero may turn out to be a float, whose sign a `bigint` would lose.
    return literal && literal.value !== 0n ? literal : { kind: "unary", span, operator: first.text, operand: inner };
  }
  const head = atom(input);
  if (!atAtom(input) && !input.at("\\")) return head;
  const rest = atoms(input);
  return { kind: "apply", span: input.since(first), function: head, arguments: rest };
}

const atomStarts = new Set<TokenKind>(["name", "(", "[", "{", "string", "???", "constructor", ...literalKinds]);
const atAtom = (input: TokenStream) => atomStarts.has(input.token.kind);

/** Arguments. The last may be a lambda without parentheses. */
function atoms(input: TokenStream): Expression[] {
  const found = input.many(atAtom, atom);
  if (input.at("\\")) found.push(lambda(input));
  return found;
}

function atom(input: TokenStream): Expression {
  const { depth, token: first } = input;
  let value = primary(input);
  while (atStep(input)) {
    input.descend();
    const step = parseStep(input);
    value = { kind: "select", span: input.since(first), value, step };
  }
  input.depth = depth;
  return value;
}

function primary(input: TokenStream): Expression {
  const first = input.token;
  switch (first.kind) {
    case "name": {
      const path = input.path();
      if (!input.at(".") || input.peek(1).kind !== "(")
        return { kind: "name", span: path.length > 1 ? input.since(first) : path[0].span, path };
      input.next();
      const body = parenthesised(input);
      return { kind: "open", span: input.since(first), path, body };
    }
    case "(":
      return parenthesised(input);
    case "[": {
      const elements = input.list(input.next(), "]", parseExpression);
      return { kind: "array", span: input.since(first), elements };
    }
    case "{": {
      const fields = input.list(input.next(), "}", recordField);
      return { kind: "record", span: input.since(first), fields };
    }
    case "string":
      return { kind: "string", span: input.spanOf(first), text: parseString(input) };
    case "???":
      return { kind: "hole", span: input.spanOf(input.next()) };
    case "constructor":
      return {
        kind: "constructor",
        span: input.spanOf(first),
        name: input.identifier("constructor").name,
        payload: [],
      };
    default:
      return literalKinds.has(first.kind) ? parseLiteral(input) : input.unexpected("an expression");
  }
}

export const nameOf = (identifier: Identifier): Name => ({ kind: "name", span: identifier.span, path: [identifier] });

function recordField(input: TokenStream): Field<Expression> {
  const field = input.field();
  return { field, value: input.accept("=") ? parseExpression(input) : nameOf(field) };
}

function close(input: TokenStream, opening: Token): Span {
  input.expect(")", opening);
  return input.since(opening);
}

function parenthesised(input: TokenStream): Expression {
  const opening = input.next();
  if (input.accept(")")) return { kind: "tuple", span: input.since(opening), elements: [] };
  if (input.accept(".")) {
    const path = updatePath(input);
    return { kind: "selector", span: close(input, opening), path };
  }
  const isPrefix = (input.token.text === "-" && input.peek(1).kind !== ")") || input.token.text === "!";
  if ((input.at("operator") && !isPrefix) || input.at("`")) {
    const operator = infixOperator(input);
    if (input.at(")")) return { kind: "name", span: close(input, opening), path: operator.path };
    const right = parseExpression(input);
    return { kind: "rightSection", span: close(input, opening), operator, right };
  }
  const left = parseExpression(input);
  if (input.accept(")")) return left;
  if (atSectionEnd(input)) {
    const operator = infixOperator(input);
    return { kind: "leftSection", span: close(input, opening), operator, left };
  }
  const elements = input.list(opening, ")", parseExpression, left);
  return elements.length === 1 ? left : { kind: "tuple", span: input.since(opening), elements };
}

const atStep = (input: TokenStream) => input.at(".") || (input.at("[") && input.isAdjacent());

function parseStep(input: TokenStream): Step {
  const first = input.token;
  if (input.accept("[")) {
    const indices = input.list(first, "]", parseIndex);
    if (indices.length === 0 && !input.isLenient)
      fail(input.since(first), "an index is missing between these brackets");
    return { kind: "indices", span: input.since(first), indices };
  }
  input.accept(".");
  const { name, span } = input.field();
  return { kind: "field", span, field: name };
}

function updatePath(input: TokenStream): Step[] {
  const path = [parseStep(input)];
  while (input.at(".") || input.at("[")) path.push(parseStep(input));
  return path;
}

function parseIndex(input: TokenStream): Index {
  const part = () => (input.at(":") || input.at(",") || input.at("]") ? undefined : parseExpression(input, rangeLevel));
  const start = part();
  if (!input.accept(":")) return start ? { kind: "position", position: start } : input.unexpected("an index");
  const end = part();
  return { kind: "slice", start, end, stride: input.accept(":") ? part() : undefined };
}

function conditional(input: TokenStream): Expression {
  const first = input.next();
  const condition = parseExpression(input);
  input.expect("then", first);
  const then = parseExpression(input);
  input.expect("else", first);
  const otherwise = parseExpression(input);
  return { kind: "if", span: input.since(first), condition, then, else: otherwise };
}

function match(input: TokenStream): Expression {
  const first = input.next();
  const value = parseExpression(input);
  const cases: Case[] = [];
  input.expect("case", first);
  do {
    const pattern = parsePattern(input, parseTypeTerm);
    input.expect("->");
    cases.push({ pattern, body: parseExpression(input) });
  } while (input.accept("case"));
  return { kind: "match", span: input.since(first), value, cases };
}

function loop(input: TokenStream): Expression {
  const first = input.next();
  const pattern = parsePattern(input);
  const initial = input.accept("=") ? parseExpression(input) : undefined;
  const form = loopForm(input, first);
  input.expect("do", first);
  const body = parseExpression(input);
  return { kind: "loop", span: input.since(first), pattern, initial, form, body };
}

function loopForm(input: TokenStream, first: Token): LoopForm {
  if (input.accept("while")) return { kind: "while", condition: parseExpression(input) };
  if (input.isLenient && !input.at("for")) return { kind: "while", condition: { kind: "hole", span: input.gap } };
  if (!input.accept("for")) input.unexpected("`for` or `while`", first);
  if (input.peek(1).text === "<") {
    const index = input.identifier(input.at("_") ? "_" : "name");
    input.next();
    return { kind: "for", index, bound: parseExpression(input) };
  }
  const pattern = parsePattern(input);
  if (!input.accept("in") && !input.isLenient) input.unexpected("`in` or `<`");
  return { kind: "forIn", pattern, array: parseExpression(input) };
}

function lambda(input: TokenStream): Expression {
  const first = input.next();
  const parameters = parseParameters(input);
  if (parameters.length === 0 && !input.isLenient) input.unexpected("a parameter");
  const result = input.accept(":") ? parseTypeTerm(input) : undefined;
  input.expect("->", first);
  const body = parseExpression(input);
  return { kind: "lambda", span: input.since(first), parameters, result, body };
}

function block(input: TokenStream): Expression {
  const first = input.token;
  const bindings: Binding[] = [];
  while (input.at("let")) {
    const keyword = input.next();
    bindings.push(binding(input, keyword));
    if (input.isLenient) skipToNextBinding(input);
    if (!input.at("let")) input.expect("in", keyword);
  }
  const result = parseExpression(input);
  return { kind: "block", span: input.since(first), bindings, result };
}

/** Passes what is left over of a binding, if another line of the same block follows. */
function skipToNextBinding(input: TokenStream): void {
  let distance = 0;
  while (!["let", "in", "end"].includes(input.peek(distance).kind)) distance++;
  if (input.peek(distance).kind !== "end") input.position += distance;
}

function binding(input: TokenStream, keyword: Token): Binding {
  const nameLength = input.at("name") ? 1 : input.atParenthesisedOperator() ? 3 : 0;
  const following = input.peek(nameLength).kind;
  if (nameLength === 0 || following === "=" || following === ":") {
    const sizes = parseSizeNames(input);
    const pattern = input.leniently(parsePattern, "wildcard" as const);
    input.expect("=");
    const value = parseExpression(input);
    return { kind: "value", span: input.since(keyword), sizes, pattern, value };
  }
  const name = input.bindingName();
  if (!atStep(input)) return parseDefinition(input, keyword, name);
  const path = updatePath(input);
  input.expect("=");
  const value = parseExpression(input);
  return { kind: "update", span: input.since(keyword), name, path, value };
}

/** What follows the name of a function or constant. An infix definition has already given its parameters. */
export function parseDefinition(input: TokenStream, first: Token, name: Identifier, operands?: Pattern[]): Definition {
  const typeParameters = operands ? [] : parseTypeParameters(input);
  const parameters = operands ?? parseParameters(input);
  const result = parseAnnotation(input);
  input.expect("=");
  const body = parseExpression(input);
  const keyword = first.kind === "entry" || first.kind === "let" ? first.kind : "def";
  return { kind: "definition", span: input.since(first), keyword, name, typeParameters, parameters, result, body };
}
