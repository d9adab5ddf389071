/** Source text, and places in it. */

export interface SourceFile {
  /** The path as the user gave it, or `/prelude/NAME.fut` for the prelude. */
  readonly path: string;
  readonly text: string;
  readonly isPrelude: boolean;
  /** The offset at which each line starts. */
  readonly lineStarts: readonly number[];
}

/** The text between two UTF-16 offsets. */
export interface Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** A span as plain data. Lines and columns count from 1, and `endColumn` is just past the last character. */
export interface SourceRange {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

export function sourceFile(path: string, text: string, isPrelude = false): SourceFile {
  const lineStarts = [0];
  for (const ending = /\r\n?|\n/g; ending.test(text);) lineStarts.push(ending.lastIndex);
  return { path, text, isPrelude, lineStarts };
}

/** The line, counted from 1, that holds an offset. */
export function lineAt({ lineStarts }: SourceFile, offset: number): number {
  let low = 0;
  let high = lineStarts.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (lineStarts[middle] <= offset) low = middle;
    else high = middle;
  }
  return low + 1;
}

/** A line, counted from 1, without the white space at its end. */
export const lineText = ({ text, lineStarts }: SourceFile, line: number): string =>
  text.slice(lineStarts[line - 1], lineStarts[line]).trimEnd();

export const textOf = ({ file, start, end }: Span): string => file.text.slice(start, end);

export const onOneLine = (span: Span): string => textOf(span).replace(/\s+/g, " ");

/** The empty span at the end of another. */
export const endOf = (span: Span): Span => ({ ...span, start: span.end });

/** The offset of a line and a column, both counted from 1. */
export const offsetAt = ({ lineStarts, text }: SourceFile, line: number, column: number): number =>
  Math.min((lineStarts[line - 1] ?? text.length) + column - 1, text.length);

export function rangeOf({ file, start, end }: Span): SourceRange {
  const line = lineAt(file, start);
  const endLine = lineAt(file, end);
  return {
    file: file.path,
    line,
    column: start - file.lineStarts[line - 1] + 1,
    endLine,
    endColumn: end - file.lineStarts[endLine - 1] + 1,
  };
}

export const encloses = (outer: SourceRange, inner: SourceRange): boolean =>
  outer.file === inner.file &&
  (outer.line - inner.line || outer.column - inner.column) <= 0 &&
  (outer.endLine - inner.endLine || outer.endColumn - inner.endColumn) >= 0;
