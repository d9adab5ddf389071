/** The tokens of preprocessed C++, with edits to make to them. */
import type { Place } from "./problems.ts";

const lexemes = {
  directive: /^#.*/,
  quoted: /(?:u8|[uUL])?(?:R"([^(\s]*)\([^]*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/,
  number: /\.?\d(?:[eEpP][+-]|'\w|[\w.])*/,
  name: /[\w$\x80-\uffff]+/,
  punctuation: /->|::|&&|\.\.\.|\S/,
};
const patterns = Object.values(lexemes).map(({ source }) => source);
const token = new RegExp(patterns.join("|"), "gm");
const lineMarker = /^# (\d+) "(.*)"((?: \d)*)$/;

const closers: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

/** Clang writes bytes outside ASCII in octal. */
export const unescapeName = (name: string): string =>
  Buffer.from(
    name.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(parseInt(code, 8)) : code,
    ),
    "latin1",
  ).toString();

interface Marker {
  /** The number of tokens before it. */
  readonly position: number;
  readonly end: number;
  readonly line: number;
  readonly file: string;
  readonly isSystem: boolean;
}

export class Tokens {
  readonly words: string[] = [];
  readonly #text: string;
  readonly #starts: number[] = [];
  readonly #partners = new Map<number, number>();
  readonly #markers: Marker[] = [];
  readonly #edits = new Map<number, string>();

  constructor(text: string) {
    this.#text = text;
    const open: number[] = [];
    for (const { 0: word, index } of text.matchAll(token)) {
      const position = this.words.length;
      if (word[0] === "#") {
        const [, line, file, flags] = lineMarker.exec(word) ?? [];
        if (file)
          this.#markers.push({ position, end: index + word.length, line: +line, file, isSystem: flags.includes("3") });
        continue;
      }
      this.words.push(word);
      this.#starts.push(index);
      if (word.length > 1) continue;
      if (word in closers) open.push(position);
      else if (word === closers[this.words[open.at(-1) ?? position]]) {
        const opening = open.pop()!;
        this.#partners.set(position, opening).set(opening, position);
      }
    }
  }

  /** The other of a pair of brackets. Any other token is its own. */
  partner(position: number): number {
    return this.#partners.get(position) ?? position;
  }

  /** The position after a token, or after the group that it opens. */
  after(position: number): number {
    return Math.max(this.partner(position), position) + 1;
  }

  isSystem(position: number): boolean {
    return this.#markerOf(position).isSystem;
  }

  placeOf(position: number): Place {
    const { file, line, end } = this.#markerOf(position);
    const breaks = this.#text.slice(end + 1, this.#starts[position]).split("\n").length - 1;
    return { file: unescapeName(file), line: line + breaks, word: this.words[position] };
  }

  /** `change` is given the token as earlier edits left it. */
  edit(position: number, change: (text: string) => string): void {
    this.#edits.set(position, change(this.#edits.get(position) ?? this.words[position]));
  }

  /** Every token stays on its line. */
  get edited(): string {
    let done = 0;
    const pieces = [...this.#edits]
      .sort(([a], [b]) => a - b)
      .map(([position, text]) => {
        const kept = this.#text.slice(done, this.#starts[position]);
        done = this.#starts[position] + this.words[position].length;
        return kept + text;
      });
    return pieces.join("") + this.#text.slice(done);
  }

  #markerOf(position: number): Marker {
    return this.#markers.findLast((marker) => marker.position <= position)!;
  }
}
