/** Makes Kenaz's diagnostics of what clang says, and of what the checks find, on the user's own lines. */
import { resolve } from "node:path";
import { BuildError } from "../compiler/build-error.ts";
import { readSource, type Overlay } from "../compiler/driver/sources.ts";
import { diagnostic, isError, ProgramError, type Diagnostic } from "../compiler/syntax/diagnostics.ts";
import { sourceFile, type SourceFile, type Span } from "../compiler/syntax/source.ts";
import type { Output } from "./llvm.ts";

/** Clang sees the text after preprocessing, where columns have moved, so a place is a line and a word to look for. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly word?: string;
  /** How often the word occurs earlier in the line. */
  readonly earlier?: number;
}

/** Thrown by a check. */
export class Fault extends Error {
  readonly place: Place | undefined;
  readonly remarks: readonly (readonly [Place, string])[];

  constructor(place: Place | undefined, message: string, remarks: Fault["remarks"] = []) {
    super(message);
    this.place = place;
    this.remarks = remarks;
  }
}

const occurrences = (line: string, word: string): number[] =>
  [...line.matchAll(/\w+|\S/g)].flatMap((match) => (match[0] === word ? match.index : []));

const inAmpTerms = (message: string): string =>
  message
    .replaceAll("__host__ __device__", "restrict(cpu, amp)")
    .replaceAll(/__device__|__global__/g, "restrict(amp)")
    .replaceAll("__host__", "restrict(cpu)")
    .replaceAll("__shared__", "tile_static")
    .replace(/^static assertion failed[^]*?': /, "");

const heading = /^(.+?):(\d+):(\d+): (?:fatal )?(error|warning|note): (.*)$/;
const mostNotes = 4;

interface Remark extends Place {
  readonly severity: string;
  readonly message: string;
}

function* remarksIn(log: string): Generator<Remark> {
  const lines = log.split("\n");
  for (const [at, text] of lines.entries()) {
    const [, file, line, column, severity, message] = heading.exec(text) ?? [];
    if (!file) continue;
    const excerpt = lines[at + 1] ?? "";
    const word = /^\w+|^\S/.exec(excerpt.slice(+column - 1))?.[0] ?? "";
    const earlier = occurrences(excerpt, word).filter((start) => start < +column - 1).length;
    yield { file, line: +line, word, earlier, severity, message: inAmpTerms(message) };
  }
}

export class SourceFiles {
  readonly #unsaved: Map<string, string>;
  readonly #read = new Map<string, SourceFile>();
  /** The files that are neither the system's nor Kenaz's, as the preprocessor names them. */
  readonly own = new Set<string>();

  constructor(overlay: Overlay = {}) {
    this.#unsaved = new Map(Object.entries(overlay).map(([path, text]) => [resolve(path), text]));
  }

  get(path: string): SourceFile {
    const file = this.#read.get(path) ?? sourceFile(path, this.#unsaved.get(resolve(path)) ?? readSource(path) ?? "");
    this.#read.set(path, file);
    return file;
  }

  /** The name in `own` of a file that is spelt in some other way. */
  ownName(path: string): string | undefined {
    return this.own.has(path) ? path : [...this.own].find((each) => resolve(each) === resolve(path));
  }

  /** The whole line, if the word is not there. */
  spanOf({ file: path, line, word = "", earlier = 0 }: Place): Span {
    const file = this.get(path);
    const start = file.lineStarts[line - 1] ?? file.text.length;
    const text = file.text.slice(start, file.lineStarts[line]).trimEnd();
    const column = occurrences(text, word).at(earlier);
    if (column !== undefined) return { file, start: start + column, end: start + column + word.length };
    return { file, start: start + text.length - text.trimStart().length, end: start + text.length };
  }

  /** `fallback` is for a fault that has no place. */
  explain(fault: Fault, fallback: Place): ProgramError {
    const labels = fault.remarks.map(([place, text]) => [this.spanOf(place), text] as const);
    return new ProgramError([diagnostic("error", this.spanOf(fault.place ?? fallback), fault.message, { labels })]);
  }

  /** Gives the warnings in clang's outputs, and throws their errors. One in a header goes where the user's code led to it. */
  judge(outputs: readonly Output[]): Diagnostic[] {
    const groups: Remark[][] = [];
    for (const remark of outputs.flatMap(({ stderr }) => [...remarksIn(stderr)]))
      if (remark.severity === "note") groups.at(-1)?.push(remark);
      else groups.push([remark]);
    const found = new Map<string, Diagnostic>();
    for (const [first, ...notes] of groups) {
      const place = [first, ...notes].find(({ file }) => this.own.has(file)) ?? first;
      const others = notes.filter((note) => note !== place && this.own.has(note.file)).slice(0, mostNotes);
      const details = { notes: others.map(({ file, line, message }) => `${file}:${line}: ${message}`) };
      const severity = first.severity === "error" ? "error" : "warning";
      found.set(
        `${place.file}:${place.line}:${first.message}`,
        diagnostic(severity, this.spanOf(place), first.message, details),
      );
    }
    const failed = outputs.find(({ succeeded }) => !succeeded);
    if (!failed) return [...found.values()];
    const errors = [...found.values()].filter(isError);
    throw errors.length > 0 ? new ProgramError(errors) : new BuildError(failed.stderr.trim().slice(0, 4000));
  }
}
