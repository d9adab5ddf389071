/**
 * Finds the same expression in two versions of a program, through inserted lines, new layout, renames and moves.
 *
 * Both versions are read as tokens. A name that only one of them has may be the other's new name, so all such names
 * count as one. Expressions with the same tokens are then the same wherever they stand, and a diff places the rest.
 */
import { diffArrays } from "diff";
import type { SourceText } from "../../compiler/driver/sources.ts";
import { tokenize, type Token } from "../../compiler/syntax/lexer.ts";
import { sourceFile, type SourceRange } from "../../compiler/syntax/source.ts";

export interface Version {
  /** The main file first. */
  readonly files: readonly SourceText[];
  /** All that will be asked about. */
  readonly ranges: readonly SourceRange[];
}

export interface Expression {
  /** Its tokens. One that survived has the same number in both versions. */
  readonly tokens: ReadonlySet<number>;
}

/** Gives the same object for the same expression, in either version. */
export type Locator = (range: SourceRange) => Expression;

/** Programs that differ in more tokens have too little in common to be worth the quadratic search. */
const mostEdits = 2000;

/** How much of an edited expression must be left for it to be the same one. */
export const leastLikeness = 0.5;

const keyOf = ({ file, line, column, endLine, endColumn }: SourceRange) =>
  [file, line, column, endLine, endColumn].join();

/** The share of the tokens of either that both have. */
export function likeness(a: Expression, b: Expression): number {
  let shared = 0;
  for (const token of a.tokens) if (b.tokens.has(token)) shared++;
  return shared / (a.tokens.size + b.tokens.size - shared) || 0;
}

export function alignSources(before: Version, after: Version): [before: Locator, after: Locator] {
  const [old, recent] = [read(before), read(after)];
  const [oldWords, recentWords] = [wordsOf(old.tokens, recent.tokens), wordsOf(recent.tokens, old.tokens)];
  const oldPlaces = placesOf(old, oldWords, renumber(oldWords, recentWords));
  const recentPlaces = placesOf(recent, recentWords, [...recentWords.keys()]);

  const open = new Set(recentPlaces.values());
  const same = new Map<Place, Place>();
  function pair(
    keyOf: (place: Place) => unknown,
    choose: (place: Place, rivals: Place[], all: Place[]) => Place | undefined,
  ) {
    const candidates = Map.groupBy(open, keyOf);
    const unpaired = [...oldPlaces.values()].filter((place) => !same.has(place));
    for (const [key, rivals] of Map.groupBy(unpaired, keyOf)) {
      for (const place of rivals) {
        const chosen = choose(
          place,
          rivals,
          (candidates.get(key) ?? []).filter((it) => open.has(it)),
        );
        if (chosen && open.delete(chosen)) same.set(place, chosen);
      }
    }
  }
  const likest = (place: Place, candidates: Place[]) =>
    candidates
      .filter((other) => likeness(place, other) >= leastLikeness)
      .sort((a, b) => likeness(place, b) - likeness(place, a))
      .at(0);
  pair(
    ({ text }) => text,
    (place, rivals, all) => (rivals.length === 1 && all.length === 1 ? all[0] : likest(place, all)),
  );
  pair(
    ({ head }) => head,
    (place, _, all) => likest(place, all),
  );

  return [
    (range) => {
      const place = oldPlaces.get(keyOf(range))!;
      return same.get(place) ?? place;
    },
    (range) => recentPlaces.get(keyOf(range))!,
  ];
}

interface Reading {
  /** Of all files, one after another. */
  readonly tokens: readonly Token[];
  /** The positions in `tokens` of each range's own, by the range's key. None if its file is not the user's. */
  readonly spans: ReadonlyMap<string, readonly number[]>;
}

function read({ files, ranges }: Version): Reading {
  let tokens: Token[] = [];
  const spans = new Map<string, number[]>(ranges.map((range) => [keyOf(range), []]));
  const byFile = Map.groupBy(new Map(ranges.map((range) => [keyOf(range), range])).values(), ({ file }) => file);
  for (const { path, text } of files) {
    const { lineStarts } = sourceFile(path, text);
    // Compilers disagree on whether parentheses are part of the expression within.
    const own = tokenize(text).filter(({ kind }) => !["end", "(", ")"].includes(kind));
    for (const range of byFile.get(path) ?? []) {
      const from = lineStarts[range.line - 1] + range.column - 1;
      const to = lineStarts[range.endLine - 1] + range.endColumn - 1;
      const span = spans.get(keyOf(range))!;
      for (let at = own.findIndex(({ end }) => end > from); own[at]?.start < to; at++) span.push(tokens.length + at);
    }
    tokens = tokens.concat(own);
  }
  return { tokens, spans };
}

function wordsOf(tokens: readonly Token[], others: readonly Token[]): string[] {
  const known = new Set(others.map(({ text }) => text));
  return tokens.map(({ kind, text }) => (kind === "name" && !known.has(text) ? "_" : text));
}

/** For each old word, its position among the recent ones, or a negative number of its own if it is gone. */
function renumber(old: string[], recent: string[]): number[] {
  const numbers = old.map((_, at) => -1 - at);
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(old, recent, { maxEditLength: mostEdits }) ?? []) {
    if (!added && !removed) for (let at = 0; at < count; at++) numbers[from + at] = to + at;
    if (!added) from += count;
    if (!removed) to += count;
  }
  return numbers;
}

interface Place extends Expression {
  readonly text: string;
  readonly head: number | undefined;
}

function placesOf({ spans }: Reading, words: readonly string[], numbers: readonly number[]): Map<string, Place> {
  const byExtent = new Map<string, Place>();
  return new Map(
    [...spans].map(([key, span]) => {
      const extent = span.length > 0 ? `${span[0]}+${span.length}` : key;
      const place = byExtent.get(extent) ?? {
        tokens: new Set(span.map((at) => numbers[at])),
        text: span.map((at) => words[at]).join(" ") || key,
        head: numbers[span[0]],
      };
      byExtent.set(extent, place);
      return [key, place];
    }),
  );
}
