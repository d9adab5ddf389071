/** The debug information of a module in text, read as it is asked for. */
import type { Place } from "../problems.ts";

/** LLVM writes bytes outside ASCII in hexadecimal. */
export const bytesOfString = (quoted: string): Buffer =>
  Buffer.from(
    quoted
      .slice(1, -1)
      .replace(/\\(\\|..)/g, (_, code: string) => (code === "\\" ? code : String.fromCharCode(parseInt(code, 16)))),
    "latin1",
  );

export class Node {
  readonly #info: DebugInfo;
  readonly #text: string;
  readonly #fields: Map<string, string>;

  constructor(info: DebugInfo, text: string) {
    this.#info = info;
    this.#text = text;
    this.#fields = new Map([...text.matchAll(/(\w+): ("[^"]*"|[^,)]*)/g)].map(([, name, value]) => [name, value]));
  }

  /** Empty if it is absent. */
  text(field: string): string {
    const value = this.#fields.get(field) ?? "";
    return value.startsWith('"') ? String(bytesOfString(value)) : value;
  }

  number(field: string): number {
    return Number(this.text(field));
  }

  node(field: string): Node | undefined {
    return this.#info.node(this.text(field));
  }

  list(field: string): Node[] {
    const tuple = this.node(field);
    return [...((tuple && tuple.#text.match(/!\d+/g)) ?? [])].flatMap((id) => this.#info.node(id) ?? []);
  }

  /** Where it is declared, if that is in the user's code. */
  get place(): Place | undefined {
    const file = this.#info.ownName((this.node("file") ?? this.node("scope")?.node("file"))?.text("filename") ?? "");
    return file !== undefined && this.number("line") > 0 ? { file, line: this.number("line") } : undefined;
  }
}

export class DebugInfo {
  readonly ownName: (file: string) => string | undefined;
  readonly #texts: Map<string, string>;
  readonly #nodes = new Map<string, Node>();

  /** `ownName` gives nothing for a file that is not the user's. */
  constructor(module: string, ownName: DebugInfo["ownName"]) {
    const known = new Map<string, string | undefined>();
    this.ownName = (file) => (known.has(file) ? known : known.set(file, ownName(file))).get(file);
    this.#texts = new Map([...module.matchAll(/^(!\d+) = (.*)/gm)].map(([, id, text]) => [id, text]));
  }

  node(id: string): Node | undefined {
    const text = this.#texts.get(id);
    if (text !== undefined && !this.#nodes.has(id)) this.#nodes.set(id, new Node(this, text));
    return this.#nodes.get(id);
  }

  /** What a header does is charged to the user's line that called it. */
  placeOf(location: string): Place | undefined {
    let at = this.node(location);
    while (at && !at.place) at = at.node("inlinedAt");
    return at?.place;
  }
}
