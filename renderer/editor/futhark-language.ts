/** Highlighting by the compiler's own lexer. No token spans lines, so the editor lexes only the lines it shows. */
import { StreamLanguage } from "@codemirror/language";
import { keywords, tokenize, type Token, type TokenKind } from "../../compiler/syntax/lexer.ts";
import { primitiveTypes } from "../../compiler/syntax/primitive-types.ts";

const styleOfKind = new Map<TokenKind, string>([
  ...keywords.map((word) => [word, "keyword"] as const),
  ["true", "number"],
  ["false", "number"],
  ["integer", "number"],
  ["float", "number"],
  ["character", "string"],
  ["string", "string"],
  ["comment", "comment"],
  ["constructor", "typeName"],
  ["operator", "operator"],
  ["\\", "keyword"],
  ["->", "keyword"],
  ["#[", "meta"],
  ["invalid", "invalid"],
]);

const typeNames = new Set<string>(primitiveTypes);
const definers = new Set<TokenKind | undefined>(["def", "entry", "val", "type", "module"]);

function styleOf({ kind, text }: Token, previous: Token | undefined): string | null {
  if (kind !== "name") return styleOfKind.get(kind) ?? null;
  if (definers.has(previous?.kind)) return "variableName.definition";
  return typeNames.has(text) ? "typeName" : null;
}

export const futhark = StreamLanguage.define<{ tokens: readonly Token[]; next: number }>({
  name: "futhark",
  startState: () => ({ tokens: [], next: 0 }),
  copyState: (state) => ({ ...state }),
  token(stream, state) {
    if (stream.sol()) Object.assign(state, { tokens: tokenize(stream.string, { comments: true }), next: 0 });
    const token = state.tokens[state.next];
    const isGap = stream.pos < token.start;
    stream.pos = isGap ? token.start : token.end;
    return isGap ? null : styleOf(token, state.tokens[state.next++ - 1]);
  },
  languageData: {
    commentTokens: { line: "--" },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
    wordChars: "'",
  },
});
