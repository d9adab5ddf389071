/** Documentation as HTML: a page for each file, a list of the files, and an index of names. */
import { posix } from "node:path";
import MarkdownIt from "markdown-it";
import { keywords, tokenize } from "../syntax/lexer.ts";
import type { FileDocumentation, Item, Namespace } from "./items.ts";
import { anchorOf, Links, type Place } from "./links.ts";
import { styleSheet } from "./style-sheet.ts";

/** It escapes HTML, and refuses links that would run a script. */
const markdown = new MarkdownIt();
const escape = markdown.utils.escapeHtml;
const reference = /^@(term|type|mtype)\b(?:@"([^"]*)")?/;

export interface Site {
  /** Texts, by their paths in the output folder. */
  readonly pages: Map<string, string>;
  readonly warnings: readonly string[];
}

const isPrelude = ({ path }: FileDocumentation) => path.startsWith("/prelude/");

/** `folder` is what files are named from. */
export const renderSite = (files: readonly FileDocumentation[], folder: string): Site =>
  new SiteWriter(files, folder).site();

class SiteWriter {
  readonly #files: readonly FileDocumentation[];
  readonly #folder: string;
  readonly #links: Links;
  readonly #warnings = new Set<string>();
  readonly #places: Place[] = [];
  /** The page that is being written, which links start from. */
  #page = "";

  constructor(files: readonly FileDocumentation[], folder: string) {
    this.#folder = folder;
    const key = (file: FileDocumentation) => `${Number(isPrelude(file))}${this.#nameOf(file)}`;
    this.#files = files.filter(({ abstract }) => abstract !== "ignore").sort((a, b) => (key(a) < key(b) ? -1 : 1));
    this.#links = new Links(this.#files);
  }

  site(): Site {
    const pages = new Map([["style.css", styleSheet]]);
    const write = (page: string, title: string, content: () => string) => {
      this.#page = page;
      pages.set(page, this.#frame(title, content()));
    };
    for (const file of this.#files) write(this.#pageOf(file), this.#nameOf(file), () => this.#file(file));
    write("index.html", "Contents", () => this.#contents());
    write("doc-index.html", "Index", () => this.#index());
    return { pages, warnings: [...this.#warnings] };
  }

  #nameOf = (file: FileDocumentation) =>
    (isPrelude(file) ? file.path : posix.relative(this.#folder, file.path)).replace(/\.fut$/, "");

  /** A file from outside the folder must not lead outside the output. */
  #pageOf = (file: FileDocumentation) =>
    `${isPrelude(file) ? this.#nameOf(file).slice(1) : `doc/${this.#nameOf(file).replace(/(?<=^|\/)\.\.(?=\/)/g, "~up")}`}.html`;

  #href(page: string, anchor?: string): string {
    const path = posix
      .relative(posix.dirname(`/${this.#page}`), `/${page}`)
      .split("/")
      .map(encodeURIComponent)
      .join("/");
    return escape(anchor ? `${path}#${encodeURIComponent(anchor)}` : path);
  }

  #link = (place: Place, html: string) =>
    `<a href="${this.#href(this.#pageOf(place.file), place.within.length > 0 ? anchorOf(place) : undefined)}">${html}</a>`;

  #frame(title: string, content: string): string {
    return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escape(title)}</title>
<link rel="stylesheet" href="${this.#href("style.css")}">
<nav><a href="${this.#href("index.html")}">Contents</a> <a href="${this.#href("doc-index.html")}">Index</a></nav>
<main>
<h1>${escape(title)}</h1>
${content}
</main>
</html>
`;
  }

  #file(file: FileDocumentation): string {
    const top = { file, within: [] };
    const synopsis = file.items
      .filter(({ name }) => name)
      .map((item) => this.#link({ file, within: [item] }, escape(item.name)));
    const list = synopsis.length > 1 ? `<p class="synopsis">${synopsis.join(" ")}</p>\n` : "";
    return this.#comment(file.abstract, top) + list + this.#items(file.items, top);
  }

  #items(items: readonly Item[], { file, within }: Place): string {
    const sections = items.map((item) => {
      const place = { file, within: [...within, item] };
      if (item.name) this.#places.push(place);
      const id = item.name && ` id="${escape(anchorOf(place))}"`;
      const details = this.#comment(item.comment, place) + this.#items(item.items, place);
      return `<section${id}>\n<pre class="heading">${this.#heading(item, place)}</pre>\n${details}</section>\n`;
    });
    return sections.join("");
  }

  #heading({ kind, name, heading }: Item, place: Place): string {
    const tokens = tokenize(heading);
    const spaces: Namespace[] = kind === "value" || kind === "type" ? ["type"] : ["mtype", "type", "term"];
    const parameters = new Set(tokens.filter((_, at) => tokens[at - 1]?.text.startsWith("'")).map(({ text }) => text));
    const own = tokens.findIndex(({ text }) => name && text === name);
    let [html, end] = ["", 0];
    for (let at = 0; at < tokens.length; at++) {
      const [first, { start, kind }] = [at, tokens[at]];
      while (kind === "name" && tokens[at + 1].kind === "." && tokens[at + 2].kind === "name") at += 2;
      const text = heading.slice(start, tokens[at].end);
      const isBound = parameters.has(text) || tokens[at + 1]?.kind === ":" || tokens[first - 1]?.kind === "[";
      const candidates = kind === "name" && !isBound ? spaces.map((space) => this.#links.find(place, text, space)) : [];
      const target = candidates.find((found) => found && found.within.at(-1)?.kind !== "value");
      html += heading.slice(end, start);
      if (first === own) html += `<b>${this.#link(place, escape(text))}</b>`;
      else if (keywords.some((keyword) => keyword === kind)) html += `<i>${text}</i>`;
      else html += target ? this.#link(target, escape(text)) : escape(text);
      end = tokens[at].end;
    }
    return html;
  }

  /** Markdown, in which `` `name`@term `` is a link. */
  #comment(text: string, place: Place): string {
    if (!text) return "";
    const blocks = markdown.parse(text, {});
    for (const [at, block] of blocks.entries()) {
      if (block.type === "heading_open") block.attrSet("id", blocks[at + 1].content.toLowerCase().replace(/\s+/g, "-"));
    }
    for (const tokens of blocks.map(({ children }) => children ?? [])) {
      for (const [at, token] of tokens.entries()) {
        const next = tokens.at(at + 1);
        const found = token.type === "code_inline" && next?.type === "text" && reference.exec(next.content);
        if (!found) continue;
        next.content = next.content.slice(found[0].length);
        const [name, namespace, imported] = [token.content, found[1] as Namespace, found[2]];
        const target = imported
          ? this.#links.find(place, name, namespace, imported)
          : this.#links.findAnywhere(place, name, namespace);
        if (!target)
          this.#warnings.add(
            `${place.file.path}: \`${token.content}\`${found[0]} links to nothing that is documented.`,
          );
        else
          Object.assign(token, {
            type: "html_inline",
            content: this.#link(target, `<code>${escape(token.content)}</code>`),
          });
      }
    }
    return markdown.renderer.render(blocks, markdown.options, {});
  }

  #contents(): string {
    const rows = (files: readonly FileDocumentation[]) =>
      files.map((file) => {
        const top = { file, within: [] };
        return `<dt>${this.#link(top, escape(this.#nameOf(file)))}</dt>\n<dd>${this.#comment(file.abstract.split(/\n\s*\n/)[0], top)}</dd>\n`;
      });
    const [own, prelude] = [false, true].map((wanted) =>
      rows(this.#files.filter((file) => isPrelude(file) === wanted)).join(""),
    );
    return `<dl>\n${own}</dl>\n<h2>The prelude</h2>\n<dl>\n${prelude}</dl>`;
  }

  #index(): string {
    const rows = this.#places
      .map((place) => ({ place, item: place.within.at(-1)! }))
      .sort((a, b) => (a.item.name.toLowerCase() < b.item.name.toLowerCase() ? -1 : 1))
      .map(({ place, item: { name, kind } }) => {
        const where = [
          this.#nameOf(place.file),
          place.within
            .slice(0, -1)
            .map(({ name }) => name)
            .join("."),
        ].join(" ");
        return `<tr><td>${this.#link(place, `<code>${escape(name)}</code>`)}<td>${kind}<td>${escape(where)}\n`;
      });
    return `<table>\n<tr><th>Name<th>Kind<th>Where\n${rows.join("")}</table>`;
  }
}
