/** Paragraphs and tables, as plain text or as Markdown. */
import { formatTable, printable, type Column } from "../table.ts";

export interface Page {
  /** A line that should stand out. */
  readonly heading: (text: string) => string;
  readonly lines: (lines: readonly string[]) => string;
  readonly table: <Row>(columns: readonly Column<Row>[], rows: readonly Row[]) => string;
  /** Whether bars of block characters would keep their places. */
  readonly isAligned: boolean;
}

const plain: Page = {
  heading: printable,
  lines: (lines) => lines.map(printable).join("\n"),
  table: formatTable,
  isAligned: true,
};

/** Names from users' programs stay text, and `#12` and `@name` do not become links to an issue or a person. */
const escaped = (text: string) =>
  printable(text)
    .replace(/[\\`*[\]<>|~&$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "\\$&")
    .replace(/(?<!\w)(#\d+|@[A-Za-z\d-]+)/g, "`$&`");

const markdown: Page = {
  heading: (text) => `**${escaped(text)}**`,
  lines: (lines) => lines.map((line) => `- ${escaped(line)}`).join("\n"),
  table: (columns, rows) =>
    [
      columns.map(({ title }) => escaped(title)),
      columns.map(({ isFigure }) => (isFigure ? "---:" : "---")),
      ...rows.map((row) => columns.map(({ cell }) => escaped(`${cell(row)}`))),
    ]
      .map((cells) => `| ${cells.join(" | ")} |`)
      .join("\n"),
  isAligned: false,
};

export const pageFor = (options: { readonly markdown?: true }): Page => (options.markdown ? markdown : plain);
