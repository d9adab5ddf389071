/**
 * The style. A construct that spans lines has its parts on lines of their own, and what continues a construct is
 * aligned by where that began. No rule breaks a construct that was on one line, so formatting twice changes nothing.
 */
import type * as ast from "../syntax/ast.ts";
import { keywords, type TokenKind } from "../syntax/lexer.ts";
import { walk, type Node } from "../syntax/nodes.ts";
import type { Layout } from "./layout.ts";

const step = 2;

const openers = new Set<TokenKind>(["(", "[", "{", "#["]);
const closers = new Set<TokenKind>([")", "]", "}"]);
const prefixes = new Set<TokenKind>([...openers, "\\", "?"]);
const spaced = new Set<TokenKind>([...keywords.filter((word) => word !== "true" && word !== "false"), "=", "->", ":>"]);

export function layOut(layout: Layout, declarations: readonly ast.Declaration[]): void {
  spaceTokens(layout);
  const braces = new Set<number>();
  for (const declaration of declarations) layout.gaps[layout.first(declaration)] = "line";
  walk(declarations, (node) => {
    if (node.kind === "structure" || node.kind === "specifications") braces.add(layout.first(node));
    if (node.kind !== "name" && node.kind !== "literal") layOutNode(layout, node);
  });
  const open: { first: number; commas: number[] }[] = [];
  for (let token = 0; token < layout.tokens.length; token++) {
    const { kind } = layout.tokens[token];
    if (openers.has(kind)) open.push({ first: token, commas: [] });
    else if (kind === ",") open.at(-1)!.commas.push(token);
    else if (closers.has(kind)) {
      const { first, commas } = open.pop()!;
      if (layout.spansLines(first, token) && !braces.has(first)) layOutBrackets(layout, first, token, commas);
    }
  }
}

/** The spaces that can be told from two neighbours. */
function spaceTokens({ tokens, gaps }: Layout): void {
  for (let token = 1; token < tokens.length; token++) {
    const before = tokens[token - 1].kind;
    const { kind, text } = tokens[token];
    // `(.5)` would select a field, and `type^` is one word to the reader.
    if ((before === "(" && kind === "float" && text[0] === ".") || (before === "type" && /^[~^]$/.test(text))) continue;
    if (prefixes.has(before) || closers.has(kind) || kind === ",") gaps[token] = "none";
    else if (spaced.has(before) || spaced.has(kind) || before === ",") gaps[token] = "space";
  }
}

/** Items hang below an opening bracket that ends its line, and are otherwise aligned, after commas or before them. */
function layOutBrackets(layout: Layout, first: number, last: number, commas: readonly number[]): void {
  const { column, margin, tokens } = layout;
  const isHanging = layout.startsLine(first + 1);
  const hasLeadingCommas = commas.some((comma) => layout.startsLine(comma));
  if (hasLeadingCommas) layout.separate(first + 1);
  if (hasLeadingCommas) layout.gaps[last] = "line";
  layout.add(first, last, (token) => {
    const edge = isHanging ? margin[first] : column[first];
    return token === last || tokens[token].kind === "," ? edge : isHanging ? edge + step : column[first + 1];
  });
}

function surround(layout: Layout, token: number): void {
  layout.separate(token);
  layout.separate(token + 1);
}

/** Aligns with the first of a construct's parts, unless that one starts a line. */
const along = (layout: Layout, first: number, part: number, depth: number) =>
  layout.startsLine(part) ? layout.column[first] + depth : layout.column[part];

/** A body that spans lines starts on a new one, unless it hangs below a bracket. */
function body(layout: Layout, part: Node): number {
  const start = layout.outerFirst(part);
  const hangs = openers.has(layout.tokens[start].kind) && layout.startsLine(start + 1);
  if (layout.spansLines(start, layout.last(part)) && !hangs) layout.gaps[start] = "line";
  return start;
}

/** `x: t` in a pattern, and ` : t` elsewhere. */
function annotation(layout: Layout, type: Node, isTight: boolean): void {
  const start = layout.outerFirst(type);
  layout.separate(start);
  layout.gaps[start - 1] = isTight ? "none" : "space";
}

function layOutNode(layout: Layout, node: Node): void {
  const { column, margin, tokens, gaps } = layout;
  const first = layout.first(node);
  const last = layout.last(node);
  const isLong = layout.spansLines(first, last);
  const indent = (rule: (token: number) => number) => layout.add(first, last, rule);
  const breakIfLong = (token: number) => void (isLong && (gaps[token] = "line"));

  switch (node.kind) {
    case "definition": {
      const start = body(layout, node.body);
      for (const parameter of node.parameters) layout.separate(layout.outerFirst(parameter));
      if (node.result) annotation(layout, node.result, false);
      const afterName = layout.last(node.name) + (tokens[layout.last(node.name) + 1].kind === ")" ? 2 : 1);
      layout.separate(afterName);
      return indent((token) =>
        token >= start - 1 || token < afterName ? column[first] + step : along(layout, first, afterName, 2 * step),
      );
    }
    case "value":
    case "update":
      if ("value" in node && !("target" in node)) body(layout, node.value);
      if ("type" in node) annotation(layout, node.type, false);
      return indent(() => column[first] + step);
    case "block": {
      for (const binding of node.bindings.slice(1)) breakIfLong(layout.first(binding));
      const result = layout.outerFirst(node.result);
      const continues = tokens[result].kind === "let";
      breakIfLong(continues ? result : result - 1);
      if (isLong && !continues) gaps[result] = "joined";
      return indent((token) => column[first] + (token === result && !continues ? step : 0));
    }
    case "if": {
      const [then, otherwise] = [layout.outerFirst(node.then), layout.outerFirst(node.else)];
      breakIfLong(otherwise - 1);
      if (layout.spansLines(then, otherwise - 2) && !layout.startsLine(then)) gaps[then - 1] = "line";
      if (tokens[otherwise].kind === "if") gaps[otherwise] = "joined";
      const isChained = () => tokens[first - 1].kind === "else" && margin[first] === column[first - 1];
      const edge = () => (isChained() ? column[first - 1] : column[first]);
      return indent((token) => edge() + (token === then - 1 || token === otherwise - 1 ? 0 : step));
    }
    case "match":
      for (const branch of node.cases) {
        breakIfLong(layout.outerFirst(branch.pattern) - 1);
        body(layout, branch.body);
      }
      return indent((token) => column[first] + (tokens[token].kind === "case" ? 0 : step));
    case "loop":
      body(layout, node.body);
      if (node.form.kind === "for") surround(layout, layout.last(node.form.index) + 1);
      return indent((token) => column[first] + (["for", "while", "do"].includes(tokens[token].kind) ? 0 : step));
    case "lambda": {
      const start = body(layout, node.body);
      // The body may stand left of the backslash, if its author chose that.
      const hangs = layout.startsLine(start) && layout.sourceColumn(tokens[start]) < layout.sourceColumn(tokens[first]);
      for (const parameter of node.parameters.slice(1)) layout.separate(layout.outerFirst(parameter));
      if (node.result) annotation(layout, node.result, false);
      return indent(() => (hangs && margin[first] + step < column[first] ? margin[first] : column[first]) + step);
    }
    case "apply": {
      if (!("arguments" in node)) return layout.separate(layout.outerFirst(node.argument));
      const starts = node.arguments.map((argument) => layout.outerFirst(argument));
      for (const start of starts) layout.separate(start);
      return indent(() => along(layout, first, starts[0], step));
    }
    case "infix":
      layout.separate(layout.first(node.operator));
      layout.separate(layout.last(node.operator) + 1);
      return indent(() => column[first]);
    case "leftSection":
      return layout.separate(layout.first(node.operator));
    case "rightSection":
      return layout.separate(layout.last(node.operator) + 1);
    case "ascription":
      if ("module" in node) return annotation(layout, node.signature, false);
      annotation(layout, node.type, "pattern" in node);
      return indent(() => column[first] + step);
    case "record":
      for (const { field } of node.fields) {
        const colon = layout.last(field) + 1;
        if (tokens[colon].kind !== ":") continue;
        gaps[colon] = "none";
        layout.separate(colon + 1);
      }
      return undefined;
    case "sum":
      for (const { field } of node.constructors.slice(1)) surround(layout, layout.first(field) - 1);
      return indent((token) => column[first] + (tokens[token].text === "|" ? -step : 0));
    case "function":
      return indent((token) => column[first] - (tokens[token].kind === "->" && !layout.startsLine(first) ? 3 : 0));
    case "structure":
    case "specifications": {
      const members = node.kind === "structure" ? node.declarations : node.specifications;
      for (const token of [first, ...members.map((member) => layout.first(member)), last]) {
        if (token !== last && !openers.has(tokens[token - 1].kind)) layout.separate(token);
        if (token !== first && tokens[token - 1].kind !== "]") breakIfLong(token);
      }
      return indent((token) => margin[first] + (token === last ? 0 : step));
    }
    case "local":
    case "attribute":
    case "assert":
      return indent(() => column[first]);
    case "functor":
    case "with":
      return undefined;
    default:
      return indent(() => column[first] + step);
  }
}
