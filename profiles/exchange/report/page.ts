/** The frame of a report, and the pieces that its sections are made of. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { formatCount } from "../../format.ts";
import { Markup, markup, type Content } from "./markup.ts";

/** The file needs nothing else, and may do nothing. */
const policy = "default-src 'none'; style-src 'unsafe-inline'";

const mostRows = 200;

const styleSheets = ["../../colours.css", "report.css"];
let style: Markup | undefined;

export function page(title: string, subtitle: string, body: Content): string {
  style ??= new Markup(styleSheets.map((file) => readFileSync(join(import.meta.dirname, file), "utf8")).join("\n"));
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${title} – Kenaz</title>
<style>${style}</style>
<header><h1>${title}</h1><p>${subtitle}</p></header>
<main>${body}</main>
<footer>Made by Kenaz</footer>
</html>
`.source;
}

export const section = (title: string, body: Content): Markup => markup`<section><h2>${title}</h2>${body}</section>\n`;

export const cautions = (sentences: readonly string[]): Content =>
  sentences.map((it) => markup`<p class="caution">${it}</p>`);

export const note = (text: string): Markup => markup`<p class="dim">${text}</p>`;

export interface Card {
  readonly title: string;
  readonly figure: string;
  readonly detail?: string;
  readonly tone?: string;
}

const card = ({ title, figure, detail, tone }: Card) =>
  markup`<div><span class="dim">${title}</span><b class="${tone}">${figure}</b><span class="dim">${detail}</span></div>`;

export const cards = (items: readonly Card[]): Markup => markup`<div class="cards">${items.map(card)}</div>`;

export const colourOf = (rank: number): string => `var(--kernel-${rank < 0 ? "none" : rank % 10})`;

export const swatch = (rank: number): Markup => markup`<i style="background:${colourOf(rank)}"></i>`;

export interface Column<Row> {
  readonly title: string;
  readonly isFigure?: boolean;
  readonly cell: (row: Row, rank: number) => Content;
}

export const figure = <Row>(title: string, cell: Column<Row>["cell"]): Column<Row> => ({ title, isFigure: true, cell });

export function table<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): Markup {
  const classOf = ({ isFigure }: Column<Row>) => isFigure && "figure";
  const head = columns.map((column) => markup`<th class="${classOf(column)}">${column.title}</th>`);
  const line = (row: Row, rank: number) =>
    markup`<tr>${columns.map((column) => markup`<td class="${classOf(column)}">${column.cell(row, rank)}</td>`)}</tr>\n`;
  const rest = rows.length > mostRows && note(`And ${formatCount(rows.length - mostRows)} more, which CSV holds.`);
  return markup`<div class="wide"><table><tr>${head}</tr>${rows.slice(0, mostRows).map(line)}</table></div>${rest}`;
}
