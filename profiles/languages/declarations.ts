/** Finds the kernels, type names and constants among a program's tokens. */
import type { Token } from "./preprocessor.ts";

export type Words = readonly string[];

export interface KernelDeclaration {
  /** With its namespaces. */
  readonly name: string;
  readonly heading: Token;
  readonly lastLine: number;
  readonly template: readonly Words[];
  readonly parameters: readonly Words[];
  readonly body: Words;
  /** From `reqd_work_group_size`. */
  readonly requiredBlock?: string;
}

export interface Declarations {
  readonly kernels: KernelDeclaration[];
  readonly aliases: Map<string, Words>;
  /** The declarations of each one's fields. */
  readonly structs: Map<string, readonly Words[]>;
  readonly constants: Map<string, string>;
  hasMain: boolean;
}

const closers: Readonly<Partial<Record<string, string>>> = { "(": ")", "[": "]", "{": "}", "<": ">" };

/** The position of the bracket that closes the one at `from`, or else the end. */
export function closing(words: Words, from: number): number {
  let [at, depth] = [from, 0];
  for (; at < words.length; at++) {
    depth += words[at] === words[from] ? 1 : words[at] === closers[words[from]] ? -1 : 0;
    if (depth === 0) break;
  }
  return at;
}

export const inside = (words: Words, from: number): Words => words.slice(from + 1, closing(words, from));

/** Separators inside brackets do not count. */
export function splitAt(separator: string, words: Words): Words[] {
  const parts: Words[] = [];
  for (let [start, at] = [0, 0]; at <= words.length; at++) {
    if (at === words.length || words[at] === separator) {
      if (at > start) parts.push(words.slice(start, at));
      start = at + 1;
    } else if (Object.hasOwn(closers, words[at])) at = Math.min(closing(words, at), words.length - 1);
  }
  return parts;
}

/** The tokens were parted at every `<` and `>`, for the sake of templates. */
export const spelled = (words: Words): string => words.join(" ").replace(/([<>]) \1/g, "$1$1");

const attribute = /^(__attribute__|__launch_bounds__|__maxnreg__|__cluster_dims__)$/;

function withoutAttributes(words: Words): Words {
  const at = words.findIndex((word) => attribute.test(word));
  return at < 0 ? words : withoutAttributes(words.toSpliced(at, closing(words, at + 1) - at + 1));
}

export function readDeclarations(tokens: readonly Token[]): Declarations {
  const words = tokens.map(({ text }) => text);
  const found: Declarations = {
    kernels: [],
    aliases: new Map(),
    structs: new Map(),
    constants: new Map(),
    hasMain: false,
  };
  const scopes: Words[] = [];

  function readFunction(start: number, opening: number, end: number): void {
    const head = words.slice(start, opening);
    const template = head[0] === "template" ? inside(head, 1) : [];
    const plain = withoutAttributes(head.slice(head[0] === "template" ? template.length + 3 : 0));
    const list = plain.indexOf("(");
    const name = plain[list - 1];
    found.hasMain ||= name === "main" && scopes.flat().length === 0;
    if (!plain.slice(0, list).some((word) => /^(__kernel|kernel|__global__)$/.test(word)) || !/^\w+$/.test(name))
      return;
    const required = head.indexOf("reqd_work_group_size");
    found.kernels.push({
      name: [...scopes.flat(), name].join("::"),
      heading: tokens[start + head.indexOf(name)],
      lastLine: tokens[Math.min(end, tokens.length - 1)].line,
      template: splitAt(",", template),
      parameters: splitAt(",", inside(plain, list)).filter((parameter) => parameter.join() !== "void"),
      body: words.slice(opening + 1, end),
      ...(required >= 0 && { requiredBlock: spelled(inside(head, required + 1)).replaceAll(" ,", ",") }),
    });
  }

  function readStatement(statement: Words): void {
    const [brace, equals, last] = [statement.indexOf("{"), statement.indexOf("="), statement[statement.length - 1]];
    const keyword = statement.indexOf("struct");
    if (brace >= 0) {
      // Attributes and bases may change the layout.
      if (keyword < 0 || brace - keyword > 2 || statement.includes("(") || statement[0] === "template") return;
      const names = [statement[keyword + 1], ...(statement[0] === "typedef" ? [last] : [])];
      for (const name of names) found.structs.set(name, splitAt(";", inside(statement, brace)));
    } else if (statement[0] === "typedef") found.aliases.set(last, statement.slice(1, -1));
    else if (statement[0] === "using" && equals === 2) found.aliases.set(statement[1], statement.slice(3));
    else if (equals > 0 && statement.some((word) => /^(const|constexpr|(__)?constant)$/.test(word)))
      found.constants.set(statement[equals - 1], spelled(statement.slice(equals + 1)));
  }

  for (let [start, at] = [0, 0]; at < words.length; at++) {
    if (words[at] === ";") readStatement(words.slice(start, at));
    else if (words[at] === "}") scopes.pop();
    else if (words[at] !== "{") continue;
    else if (words[start] === "namespace") scopes.push(words.slice(start + 1, at).filter((word) => word !== "::"));
    else if (words[start] === "extern" && at === start + 2) scopes.push([]);
    else {
      const [head, opening] = [words.slice(start, at), at];
      at = closing(words, at);
      if (!withoutAttributes(head).includes("(")) continue;
      readFunction(start, opening, at);
    }
    start = at + 1;
  }
  return found;
}
