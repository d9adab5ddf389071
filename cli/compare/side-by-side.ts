/** Two texts in two columns, with the marks of `diff -y` between them. */
import { styleText } from "node:util";
import { structuredPatch } from "diff";
import type { TextPair } from "../../profiles/compare/shapes.ts";
import { printable } from "../table.ts";

type Line = readonly [left: string, mark: " " | "|" | "<" | ">", right: string];

const colours = { " ": "reset", "|": "yellow", "<": "red", ">": "green" } as const;
const patienceMs = 2000;

const changed = (removed: readonly string[], added: readonly string[]): Line[] =>
  Array.from({ length: Math.max(removed.length, added.length) }, (_, at) => [
    removed[at] ?? "",
    at >= added.length ? "<" : at >= removed.length ? ">" : "|",
    added[at] ?? "",
  ]);

function hunksOf({ before, after }: TextPair): Line[][] {
  const ended = (text: string) => text && text.replace(/\n?$/, "\n");
  const patch = structuredPatch("", "", ended(before), ended(after), "", "", {
    context: 3,
    stripTrailingCr: true,
    timeout: patienceMs,
  });
  if (!patch) return [changed(before.split("\n"), after.split("\n"))];
  return patch.hunks.map(({ lines }) =>
    (
      lines
        .map((line) => `${line}\n`)
        .join("")
        .match(/^ [^\n]*\n|(^[-+][^\n]*\n)+/gm) ?? []
    ).flatMap((part): Line[] => {
      const marked = (mark: string) => part.split("\n").flatMap((line) => (line[0] === mark ? line.slice(1) : []));
      return part[0] === " " ? [[marked(" ")[0], " ", marked(" ")[0]]] : changed(marked("-"), marked("+"));
    }),
  );
}

/** Long lines wrap, so that no change is cut off. */
export function sideBySide(pair: TextPair, width: number): string {
  const half = Math.max(20, Math.floor((width - 3) / 2));
  const pieces = (text: string) =>
    printable(text.replaceAll("\t", "  ")).match(new RegExp(`.{1,${half}}`, "gu")) ?? [""];
  const show = ([left, mark, right]: Line) =>
    changed(pieces(left), pieces(right)).map(([one, , other]) => {
      const text = `${one.padEnd(half)} ${mark} ${other}`.trimEnd();
      return mark === " " ? text : styleText(colours[mark], text);
    });
  const hunks = hunksOf(pair).map((lines) => lines.flatMap(show).join("\n"));
  return `${printable(pair.title)}${hunks.length > 0 ? `\n${hunks.join("\n…\n")}` : ": no difference"}`;
}
