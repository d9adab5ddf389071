/** Which lines of a listing belong to what the user is pointing at. */
import { encloses, type SourceRange } from "../../compiler/syntax/source.ts";
import type { Listing } from "../../profiles/code/listing.ts";

/** The part of the program that the code panes light, within the selected kernel or not. */
export interface Focus {
  /** In the source as it was recorded. A cursor is an empty range. */
  readonly source?: SourceRange;
  /** A line of the kernels' C, which is finer than the source where a listing knows such lines. */
  readonly codeLine?: number;
  /** The pane in which it was chosen, which therefore does not scroll to it. */
  readonly chooser?: Listing;
}

/** The smallest expression around the range that has code, and all within it; or else those that start on its line. */
function sourcesAt(sources: Listing["sources"], range: SourceRange): boolean[] {
  const around = sources.flat().filter((source) => encloses(source, range));
  const smallest = around.length > 0 && around.reduce((least, source) => (encloses(least, source) ? source : least));
  const isOnLine = (source: SourceRange) => source.file === range.file && source.line === range.line;
  const isLit = (source: SourceRange) =>
    smallest ? encloses(smallest, source) : isOnLine(source) || encloses(range, source);
  return sources.map((ranges) => ranges.some(isLit));
}

/** Positions, counted from 0. */
export function focusedLines({ sources, sourceOf, codeLineOf }: Listing, { source, codeLine }: Focus): number[] {
  const where = (values: readonly number[], isWanted: (value: number) => boolean) =>
    values.flatMap((value, at) => (isWanted(value) ? at : []));
  const exact = codeLine ? where(codeLineOf, (line) => line === codeLine) : [];
  if (exact.length > 0 || !source) return exact;
  const isLit = sourcesAt(sources, source);
  return where(sourceOf, (position) => isLit[position]);
}
