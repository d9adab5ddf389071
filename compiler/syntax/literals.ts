/** The values of number, character and string tokens. */
import { roundExactly } from "../core/floats.ts";
import type { Literal } from "./ast.ts";
import { fail } from "./diagnostics.ts";
import type { TokenKind } from "./lexer.ts";
import type { PrimitiveType } from "./primitive-types.ts";
import type { Span } from "./source.ts";
import type { TokenStream } from "./token-stream.ts";

export const literalKinds = new Set<TokenKind>(["integer", "float", "character", "true", "false"]);

export function parseLiteral(input: TokenStream): Literal {
  const token = input.next();
  const span = input.spanOf(token);
  if (token.kind === "character") {
    const value = BigInt(unescape(token.text, span).codePointAt(0) ?? 0);
    return { kind: "literal", span, value, type: undefined };
  }
  if (token.kind === "true" || token.kind === "false") {
    return { kind: "literal", span, value: token.kind === "true", type: "bool" };
  }
  const isFloat = token.kind === "float";
  const type = (isFloat ? /f(16|32|64)$/ : /[iu]\d+$/).exec(token.text)?.[0] as PrimitiveType | undefined;
  const digits = token.text.slice(0, type && -type.length).replaceAll("_", "");
  return { kind: "literal", span, value: isFloat ? floatValue(digits) : BigInt(digits), type };
}

function floatValue(digits: string): number {
  if (!/^0x/i.test(digits)) return Number(digits);
  const [whole, fraction, exponent] = digits.split(/[.p]/i);
  return roundExactly("f64", BigInt(whole + fraction), Math.min(Number(exponent), 2 ** 32) - 4 * fraction.length);
}

/** A literal with a minus sign is one literal, so that `-128` fits `i8`. */
export function negated({ value, type }: Literal, span: Span): Literal | undefined {
  return typeof value === "boolean" ? undefined : { kind: "literal", span, value: -value, type };
}

export function parseString(input: TokenStream): string {
  if (!input.at("string")) input.unexpected("a string");
  const token = input.next();
  return unescape(token.text, input.spanOf(token));
}

// prettier-ignore
const escapes: Readonly<Record<string, string | undefined>> = {
  a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\\": "\\", '"': '"', "'": "'", "&": "",
};

function unescape(quoted: string, span: Span): string {
  return quoted.slice(1, -1).replace(/\\(\d+|x[\da-fA-F]+|o[0-7]+|.)/g, (whole, escape: string) => {
    const code = /^\w/.test(escape) ? Number(`0${escape}`) : NaN;
    const character = code <= 0x10ffff ? String.fromCodePoint(code) : escapes[escape];
    return character ?? fail(span, `\`${whole}\` does not stand for a character`);
  });
}
