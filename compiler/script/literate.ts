/** Cuts a literate program into text, code and directives. */
import { parseScript, type Script } from "./parse.ts";

const parametersOf = {
  value: [],
  img: ["file"],
  video: ["repeat", "fps", "format", "file"],
  audio: ["sampling_frequency", "codec"],
  plot2d: ["size"],
  gnuplot: [],
} as const satisfies Record<string, readonly string[]>;

export interface Directive {
  readonly kind: keyof typeof parametersOf;
  readonly script: Script;
  readonly parameters: ReadonlyMap<string, string>;
  /** All that follows the semicolon. */
  readonly rest: string;
  /** How the document shows it, if at all. */
  readonly echo: string | undefined;
}

export interface Block {
  readonly kind: "text" | "code" | "directive";
  readonly line: number;
  /** Without comment markers, and a directive without its `>`. */
  readonly text: string;
}

/** A directive starts a comment, or follows another, and lasts until the comment ends. Elsewhere `>` is a quotation. */
export function literateBlocks(source: string): Block[] {
  const blocks: { kind: Block["kind"]; line: number; lines: string[] }[] = [];
  let previous: Block["kind"] | undefined;
  for (const [at, line] of source
    .replace(/^\uFEFF/, "")
    .split(/\r\n?|\n/)
    .entries()) {
    const comment = /^--(?: |$)(.*)/.exec(line)?.[1];
    const starts = comment?.startsWith(">") === true && previous !== "text";
    const kind: Block["kind"] =
      comment === undefined ? "code" : starts || previous === "directive" ? "directive" : "text";
    if (starts || kind !== previous) blocks.push({ kind, line: at + 1, lines: [] });
    blocks.at(-1)!.lines.push(starts ? comment.slice(1) : (comment ?? line));
    previous = kind;
  }
  return blocks
    .map(({ kind, line, lines }) => ({
      kind,
      line,
      text: lines
        .join("\n")
        .replace(/^\s*\n/, "")
        .trimEnd(),
    }))
    .filter(({ kind, text }) => text || kind === "directive");
}

function parseParameters(kind: Directive["kind"], text: string): Map<string, string> {
  const known: readonly string[] = parametersOf[kind];
  const lines = text.split("\n").filter((line) => line.trim());
  return new Map(
    lines.map((line) => {
      const [, name, value] = /^\s*(\w+)\s*[:=]\s*(.*?)\s*$/.exec(line) ?? [];
      if (known.includes(name)) return [name, value];
      throw new SyntaxError(
        `"${line.trim()}" is no parameter of this directive, which has ${known.join(", ") || "none"}.`,
      );
    }),
  );
}

/** Throws a `SyntaxError`. */
export function parseDirective(text: string): Directive {
  const [, manners, head, word = "value", expression, rest = ""] =
    /^\s*((?::(?:brief|covert)\s+)*)((?::(\w+))?((?:"(?:[^"\\\n]|\\.)*"|[^;])*))(?:;([^]*))?/.exec(text)!;
  if (!Object.hasOwn(parametersOf, word)) throw new SyntaxError(`There is no directive :${word}.`);
  const kind = word as Directive["kind"];
  const echo = manners.includes("covert") ? undefined : manners || !rest ? head : `${head};${rest}`;
  const parameters = kind === "gnuplot" ? new Map<string, string>() : parseParameters(kind, rest);
  return { kind, script: parseScript(expression), parameters, rest, echo };
}
