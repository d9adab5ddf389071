/** FutharkScript: calls of entry points and of built-in procedures, and the tuples, records and arrays between them. */

export type Script =
  /** In the data format. Its type may depend on where it is used. */
  | { readonly kind: "literal"; readonly text: string }
  | { readonly kind: "string"; readonly text: string }
  /** A variable is a call without arguments. The name of a built-in starts with `$`. */
  | { readonly kind: "call"; readonly name: string; readonly args: readonly Script[] }
  /** A tuple's fields are "0", "1" and so on. */
  | { readonly kind: "record"; readonly fields: ReadonlyMap<string, Script> }
  | { readonly kind: "array"; readonly elements: readonly Script[] }
  | { readonly kind: "project"; readonly record: Script; readonly field: string }
  | { readonly kind: "index"; readonly array: Script; readonly indices: readonly Script[] }
  /** With several names, it takes a tuple apart. */
  | { readonly kind: "let"; readonly names: readonly string[]; readonly value: Script; readonly body: Script };

const space = /(?:\s|--.*)*/y;
const name = /(?!(?:let|in)(?![\w']))[\p{L}_][\p{L}\p{N}_']*/uy;
const builtin = /\$\w+/y;
const field = /[\p{L}\p{N}_']+/uy;
const string = /"(?:[^"\\\n]|\\["\\nt])*"/y;
const scalar = /(?:true|false|-?f(?:16|32|64)\.(?:nan|inf)|[-+]?\d(?:[eEpP][-+]\d|\w|\.[\da-fA-F])*)(?![\w'])/y;
const empty = /empty\s*\([^)]*\)/y;

export const tupleOf = <T>(parts: readonly T[]): Map<string, T> => new Map(parts.map((part, at) => [`${at}`, part]));

/** Throws a `SyntaxError` that says what is wrong, and where. */
export function parseScript(text: string): Script {
  const parser = new Parser(text.replace(/^\uFEFF/, ""));
  const script = parser.expression();
  parser.expect(/$/y, "the end");
  return script;
}

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** With no space before it. */
  #adjacent(token: RegExp | string): string | undefined {
    if (typeof token !== "string") token.lastIndex = this.#at;
    const found =
      typeof token !== "string"
        ? token.exec(this.#text)?.[0]
        : this.#text.startsWith(token, this.#at)
          ? token
          : undefined;
    this.#at += found?.length ?? 0;
    return found;
  }

  #take(token: RegExp | string): string | undefined {
    this.#adjacent(space);
    return this.#adjacent(token);
  }

  expect(token: RegExp | string, what = `"${String(token)}"`): string {
    return this.#take(token) ?? this.#fail(what);
  }

  #fail(wanted: string): never {
    const lines = this.#text.slice(0, this.#at).split("\n");
    const next = /^\S{1,20}/.exec(this.#text.slice(this.#at));
    const place = `${lines.length > 1 ? `line ${lines.length}, ` : ""}column ${lines.at(-1)!.length + 1}`;
    throw new SyntaxError(`The script needs ${wanted} at ${place}, but ${next ? `has ${next[0]}` : "ends"}.`);
  }

  #list<T>(closing: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.#take(closing)) {
      items.push(item());
      if (this.#take(",")) continue;
      this.expect(closing, `"," or "${closing}"`);
      break;
    }
    return items;
  }

  expression(): Script {
    if (this.#take(/let(?![\w'])/y)) {
      const variable = () => this.expect(name, "a name");
      const names = this.#take("(") ? this.#list(")", variable) : [variable()];
      this.expect("=");
      const value = this.expression();
      this.expect(/in(?![\w'])|(?=let\s)/y, '"in"');
      return { kind: "let", names, value, body: this.expression() };
    }
    const head = this.#selected() ?? this.#fail("an expression");
    if (head.kind !== "call") return head;
    const args = [...head.args];
    for (let next; (next = this.#selected());) args.push(next);
    return { ...head, args };
  }

  #selected(): Script | undefined {
    let value = this.#atom();
    while (value) {
      if (this.#adjacent(".")) value = { kind: "project", record: value, field: this.expect(field, "a field") };
      else if (value.kind === "literal" || !this.#adjacent("[")) break;
      else value = { kind: "index", array: value, indices: this.#list("]", () => this.expression()) };
    }
    return value;
  }

  #atom(): Script | undefined {
    let text = this.#take(scalar) ?? this.#take(empty);
    if (text) return { kind: "literal", text: text.replace(/^\+/, "") };
    if ((text = this.#take(string)))
      return { kind: "string", text: JSON.parse(text.replaceAll("\t", "\\t")) as string };
    if ((text = this.#take(builtin) ?? this.#take(name))) return { kind: "call", name: text, args: [] };
    if (this.#take("{")) return { kind: "record", fields: new Map(this.#list("}", () => this.#field())) };
    if (this.#take("(")) {
      const parts = this.#list(")", () => this.expression());
      return parts.length === 1 ? parts[0] : { kind: "record", fields: tupleOf(parts) };
    }
    if (!this.#take("[")) return undefined;
    const elements = this.#list("]", () => this.expression());
    const texts = elements.flatMap((element) => (element.kind === "literal" ? element.text : []));
    return texts.length < elements.length
      ? { kind: "array", elements }
      : { kind: "literal", text: `[${texts.join()}]` };
  }

  #field(): [string, Script] {
    const label = this.expect(field, "a field");
    this.expect("=");
    return [label, this.expression()];
  }
}

/** The names that it does not bind itself. */
export function namesUsedBy(script: Script): string[] {
  switch (script.kind) {
    case "literal":
    case "string":
      return [];
    case "call":
      return [script.name, ...script.args.flatMap(namesUsedBy)];
    case "record":
      return [...script.fields.values()].flatMap(namesUsedBy);
    case "array":
      return script.elements.flatMap(namesUsedBy);
    case "project":
      return namesUsedBy(script.record);
    case "index":
      return [script.array, ...script.indices].flatMap(namesUsedBy);
    case "let":
      return [...namesUsedBy(script.value), ...namesUsedBy(script.body).filter((used) => !script.names.includes(used))];
  }
}
