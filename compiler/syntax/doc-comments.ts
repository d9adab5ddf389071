/** Documentation comments: those that start with `-- |`. Their text is Markdown. */
import { lineAt, type Span } from "./source.ts";

/** What may stand before a declared name on its line. */
const head = /^\s*(?:local\s+|#\[.*\]\s*)*(?:(?:def|entry|let|val|type|module)\b(?![^=]*[=:]).*)?$/;

/** The comment above the declaration that starts at, or is named by, a span. */
export function docCommentAt({ file, start }: Span): string | undefined {
  const { text, lineStarts } = file;
  const own = lineAt(file, start) - 1;
  if (!head.test(text.slice(lineStarts[own], start))) return undefined;
  const lines: string[] = [];
  for (let above = own - 1; above >= 0; above--) {
    const line = text.slice(lineStarts[above], lineStarts[above + 1]).trim();
    if (lines.length === 0 && /^#\[.*\]$/.test(line)) continue;
    if (!line.startsWith("--")) break;
    lines.unshift(line.replace(/^--(?: \|)? ?/, ""));
    if (line.startsWith("-- |")) return lines.join("\n");
  }
  return undefined;
}
