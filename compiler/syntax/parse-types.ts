/** The grammar of types and patterns. */
import type { Dimension, Field, Identifier, Pattern, Type, TypeParameter } from "./ast.ts";
import type { TokenKind } from "./lexer.ts";
import { literalKinds, negated, parseLiteral } from "./literals.ts";
import { parseExpression } from "./parse-expressions.ts";
import type { TokenStream } from "./token-stream.ts";

export const parseType = (input: TokenStream): Type => input.nested(functionType);

export const parseAnnotation = (input: TokenStream): Type | undefined =>
  input.accept(":") ? parseType(input) : undefined;

function functionType(input: TokenStream): Type {
  const first = input.token;
  if (input.accept("?")) {
    const sizes = parseSizeNames(input);
    if (sizes.length === 0) input.unexpected("`[`");
    input.expect(".");
    const type = parseType(input);
    return { kind: "exists", span: input.since(first), sizes, type };
  }
  let name: Identifier | undefined;
  let parameter: Type;
  if (input.at("(") && input.peek(1).kind === "name" && input.peek(2).kind === ":") {
    input.next();
    name = input.identifier();
    input.next();
    parameter = parseType(input);
    input.expect(")", first);
    input.expect("->");
  } else {
    parameter = parseTypeTerm(input);
    if (!input.accept("->")) return parameter;
  }
  const result = parseType(input);
  return { kind: "function", span: input.since(first), name, parameter, result };
}

/** A type with no arrow outside parentheses. */
export function parseTypeTerm(input: TokenStream): Type {
  const first = input.token;
  if (input.accept("*")) {
    const type = input.nested(parseTypeTerm);
    return { kind: "unique", span: input.since(first), type };
  }
  if (input.at("[")) {
    const dimension = parseDimension(input);
    const element = input.nested(parseTypeTerm);
    return { kind: "array", span: input.since(first), dimension, element };
  }
  if (input.at("constructor")) {
    const constructors: Field<Type[]>[] = [];
    do {
      const field = input.identifier("constructor", "a constructor");
      const value: Type[] = [];
      while (atTypeAtom(input) || input.at("[")) value.push(input.at("[") ? parseTypeTerm(input) : typeAtom(input));
      constructors.push({ field, value });
    } while (input.accept("|"));
    return { kind: "sum", span: input.since(first), constructors };
  }
  if (!input.at("name")) return typeAtom(input);
  const path = input.path();
  const typeArguments: (Type | Dimension)[] = [];
  while (atTypeAtom(input) || input.at("["))
    typeArguments.push(input.at("[") ? parseDimension(input) : typeAtom(input));
  return { kind: "named", span: input.since(first), path, arguments: typeArguments };
}

const atTypeAtom = (input: TokenStream) => input.at("name") || input.at("(") || input.at("{");

function typeAtom(input: TokenStream): Type {
  const first = input.token;
  if (input.accept("(")) {
    const elements = input.list(first, ")", parseType);
    return elements.length === 1 ? elements[0] : { kind: "tuple", span: input.since(first), elements };
  }
  if (input.accept("{")) {
    const fields = input.list(first, "}", () => {
      const field = input.field();
      input.expect(":");
      return { field, value: parseType(input) };
    });
    return { kind: "record", span: input.since(first), fields };
  }
  if (!input.at("name") && !input.isLenient) input.unexpected("a type");
  const path = input.path();
  return { kind: "named", span: input.since(first), path, arguments: [] };
}

function parseDimension(input: TokenStream): Dimension {
  const opening = input.next();
  const size = input.at("]") ? undefined : parseExpression(input);
  input.expect("]", opening);
  return { kind: "dimension", span: input.since(opening), size };
}

function sizeName(input: TokenStream): Identifier {
  const opening = input.next();
  const name = input.identifier();
  input.expect("]", opening);
  return name;
}

const atBracket = (input: TokenStream) => input.at("[");

/** `[n][m]`. */
export const parseSizeNames = (input: TokenStream): Identifier[] => input.many(atBracket, sizeName);

export function parseTypeParameters(input: TokenStream): TypeParameter[] {
  const parameters: TypeParameter[] = [];
  for (;;) {
    for (const { name, span } of parseSizeNames(input)) parameters.push({ kind: "size", name, span });
    const lifting = input.accept("'") ? "plain" : input.accept("'~") ? "size" : input.accept("'^") ? "full" : undefined;
    if (!lifting) return parameters;
    const { name, span } = input.identifier();
    parameters.push({ kind: "type", name, span, lifting });
  }
}

/** In a `case`, an arrow ends the pattern, so `annotation` must then stop before it. */
export function parsePattern(input: TokenStream, annotation = parseType): Pattern {
  const first = input.token;
  let pattern: Pattern;
  if (input.at("constructor")) {
    const { name } = input.identifier("constructor");
    const payload = parseParameters(input);
    pattern = { kind: "constructor", span: input.since(first), name, payload };
  } else {
    pattern = parseParameter(input);
  }
  if (!input.accept(":")) return pattern;
  const type = annotation(input);
  return { kind: "ascription", span: input.since(first), pattern, type };
}

const parameterStarts = new Set<TokenKind>(["name", "_", "(", "{", "#[", "constructor", ...literalKinds]);

const atNegativeNumber = (input: TokenStream) =>
  input.token.text === "-" && (input.peek(1).kind === "integer" || input.peek(1).kind === "float");

const atParameter = (input: TokenStream) => parameterStarts.has(input.token.kind) || atNegativeNumber(input);

export const parseParameters = (input: TokenStream): Pattern[] => input.many(atParameter, parseParameter);

const innerPattern = (input: TokenStream) => input.nested(parsePattern);

/** A pattern that needs no parentheses around it. */
export function parseParameter(input: TokenStream): Pattern {
  const first = input.token;
  if (input.at("name") || input.atParenthesisedOperator()) {
    const { name, span } = input.bindingName();
    return { kind: "name", span, name };
  }
  if (input.accept("_")) return { kind: "wildcard", span: input.since(first) };
  if (literalKinds.has(first.kind)) return parseLiteral(input);
  if (atNegativeNumber(input)) {
    input.next();
    return negated(parseLiteral(input), input.since(first))!;
  }
  if (input.at("constructor")) {
    const { name, span } = input.identifier("constructor");
    return { kind: "constructor", span, name, payload: [] };
  }
  if (input.at("#[")) {
    const attribute = input.attribute();
    const pattern = input.nested(parseParameter);
    return { kind: "attribute", span: input.since(first), attribute, pattern };
  }
  if (input.accept("(")) {
    const elements = input.list(first, ")", innerPattern);
    return elements.length === 1 ? elements[0] : { kind: "tuple", span: input.since(first), elements };
  }
  if (!input.accept("{")) input.unexpected("a pattern");
  const fields = input.list(first, "}", () => {
    if (input.peek(1).kind !== "=") {
      const { position } = input;
      const field = input.identifier();
      input.position = position;
      return { field, value: innerPattern(input) };
    }
    const field = input.field();
    input.next();
    return { field, value: innerPattern(input) };
  });
  return { kind: "record", span: input.since(first), fields };
}
