/** From origins to what the program map and error messages say about them. */
import type { SourceExpression } from "../program-map.ts";
import { rangeOf, type SourceRange, type Span } from "../syntax/source.ts";
import type { Origin } from "./ir.ts";

/** The expression and the calls that led to it, innermost first. */
export function frames(origin: Origin): Origin[] {
  const chain: Origin[] = [];
  for (let frame: Origin | undefined = origin; frame; frame = frame.caller) chain.push(frame);
  return chain;
}

/** Callers beyond these are not told of, or a long chain of calls would make the program map grow as its square. */
const mostFrames = 100;

/** The frames in the user's files; all of them if there is none. */
export function userFrames(origin: Origin): Origin[] {
  const own: Origin[] = [];
  for (let frame: Origin | undefined = origin; frame && own.length < mostFrames; frame = frame.caller)
    if (!frame.span.file.isPrelude) own.push(frame);
  return own.length > 0 ? own : frames(origin);
}

/** The first of `userFrames`. */
export function userFrame(origin: Origin): Origin {
  let frame: Origin | undefined = origin;
  while (frame?.span.file.isPrelude) frame = frame.caller;
  return frame ?? origin;
}

export function sourceExpression(origin: Origin): SourceExpression {
  const [first, ...callers] = userFrames(origin).map(({ span, definition }) => ({ ...rangeOf(span), definition }));
  return { ...first, callers };
}

export const location = ({ span }: Origin): string => rangeText(rangeOf(span));

export function rangeText({ file, line, column, endLine, endColumn }: SourceRange): string {
  return `${file}:${line}:${column}-${endLine === line ? "" : `${endLine}:`}${endColumn}`;
}

/** A file's name as it stands in generated code, with its folder if it is a package's. It cannot end a comment. */
export const markedName = (path: string): string =>
  path
    .split("/")
    .slice(/(^|\/)lib\//.test(path) ? -2 : -1)
    .join("/")
    .replace(/[^\w./-]/g, "_");

const holds = (outer: Span, inner: Span) =>
  outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;

/**
 * The comment by which generated code says what it comes from: `// dot.fut:3:6-18`. Expressions that were folded into
 * the line follow, unless they lie within one that is named.
 */
export function originMark(origin: Origin, folded: readonly Origin[] = []): string {
  const spans: Span[] = [];
  for (const each of [origin, ...folded]) {
    const { span } = userFrame(each);
    if (spans.length < 4 && !spans.some((named) => holds(named, span))) spans.push(span);
  }
  return `// ${spans.map((span) => rangeText({ ...rangeOf(span), file: markedName(span.file.path) })).join(" ")}`;
}

export function backtrace(origin: Origin): string {
  return userFrames(origin)
    .map((frame, at) => `${at === 0 ? "->" : "  "} #${at}  ${location(frame)}\n`)
    .join("");
}
