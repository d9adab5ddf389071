/** HTML in which whatever is interpolated stays text, unless it is markup already. */

export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

/** `false` and `undefined` are nothing. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

const special = /[&<>"']/g;
const escape = (character: string) => `&#${character.charCodeAt(0)};`;

function sourceOf(content: Content): string {
  if (typeof content === "string") return content.search(special) < 0 ? content : content.replace(special, escape);
  if (typeof content !== "object") return typeof content === "number" ? `${content}` : "";
  if (content instanceof Markup) return content.source;
  return content.reduce<string>((source, part) => source + sourceOf(part), "");
}

export const markup = (strings: TemplateStringsArray, ...contents: readonly Content[]): Markup =>
  new Markup(contents.reduce<string>((source, part, at) => source + sourceOf(part) + strings[at + 1], strings[0]));
