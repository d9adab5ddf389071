/** Errors and warnings about a program, as plain data and as text. */
import { lineText, rangeOf, type SourceRange, type Span } from "./source.ts";

/** A place with a remark on it. It carries its line of source, so a diagnostic can be shown without the files. */
export interface Label {
  readonly range: SourceRange;
  /** May be empty, to underline only. */
  readonly message: string;
  /** The first line of the range, whole. */
  readonly excerpt: string;
}

/** An edit that would probably put a problem right. */
export interface Fix {
  readonly title: string;
  readonly range: SourceRange;
  readonly text: string;
}

export const fixAt = (span: Span, title: string, text: string): Fix => ({ title, range: rangeOf(span), text });

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly message: string;
  readonly range: SourceRange;
  readonly labels: readonly Label[];
  /** Explanations and suggested fixes. */
  readonly notes: readonly string[];
  readonly fixes: readonly Fix[];
}

export interface Details {
  /** Unless one of them lies in the first line of the diagnostic's own span, that span is underlined too. */
  readonly labels?: readonly (readonly [Span, string])[];
  readonly notes?: readonly string[];
  readonly fixes?: readonly Fix[];
}

export function diagnostic(
  severity: Diagnostic["severity"],
  span: Span,
  message: string,
  { labels = [], notes = [], fixes = [] }: Details = {},
): Diagnostic {
  const range = rangeOf(span);
  const isShown = labels.some(
    ([at]) => at.file === span.file && at.start >= span.start && at.end <= span.end && rangeOf(at).line === range.line,
  );
  const shown = isShown ? labels : [[span, ""] as const, ...labels];
  return { severity, message, range, labels: shown.map(([at, text]) => labelAt(at, text)), notes, fixes };
}

function labelAt(span: Span, message: string): Label {
  const range = rangeOf(span);
  return { range, message, excerpt: lineText(span.file, range.line) };
}

/** A fault in the user's program. The message is the formatted diagnostics. */
export class ProgramError extends Error {
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n\n"));
    this.name = "ProgramError";
    this.diagnostics = diagnostics;
  }
}

/** Abandons the declaration that is being parsed or checked. */
export function fail(span: Span, message: string, details?: Details): never {
  throw new ProgramError([diagnostic("error", span, message, details)]);
}

/** What `work` gives, or `undefined` if it finds a fault in the program. */
export function unlessFaulty<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof ProgramError) return undefined;
    throw error;
  }
}

export const isError = ({ severity }: Diagnostic): boolean => severity === "error";

/** Throws those that are errors, if any is. */
export function requireNoErrors(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(isError)) throw new ProgramError(diagnostics.filter(isError));
}

/** Several lines of text, without a final newline. */
export function formatDiagnostic({ severity, message, range, labels, notes }: Diagnostic): string {
  const lineOf = ({ file, line }: SourceRange) => `${file}:${line}`;
  const lines = [`${severity}: ${message}`];
  const groups = Map.groupBy(labels, (label) => lineOf(label.range));
  const own = lineOf(range);
  lines.push(`  ┌ ${own}:${range.column}`, ...formatLine(groups.get(own) ?? []));
  groups.delete(own);
  for (const [line, group] of groups) lines.push(`  ├ ${line}:${group[0].range.column}`, ...formatLine(group));
  for (const note of notes) lines.push(`  = ${note.replaceAll("\n", "\n    ")}`);
  return lines.join("\n");
}

const excerptWidth = 140;

/** One line of source with its labels. The last label's text follows its underline, and the others hang below theirs. */
function formatLine(group: readonly Label[]): string[] {
  if (group.every(({ excerpt, message }) => !excerpt && !message)) return [];
  const labels = group.toSorted((a, b) => a.range.column - b.range.column);
  const { excerpt } = labels[0];
  const first = labels[0].range.column - 1;
  const indent = Math.min(excerpt.length - excerpt.trimStart().length, first);
  const from = excerpt.length - indent > excerptWidth ? Math.max(indent, first - excerptWidth / 4) : indent;
  const shown = excerpt.slice(from, from + excerptWidth).replaceAll("\t", " ");
  const columnOf = (column: number) => Math.min(column - 1 - from, shown.length);
  let underline = "";
  const hanging: string[] = [];
  for (const [position, { range, message }] of labels.entries()) {
    const start = columnOf(range.column);
    const end = range.endLine === range.line ? columnOf(range.endColumn) : shown.length;
    underline = underline.padEnd(start).padEnd(Math.max(end, start + 1), "─");
    if (!message) continue;
    if (position === labels.length - 1) underline += ` ${message}`;
    else hanging.unshift(" ".repeat(start) + message);
  }
  return [shown, underline, ...hanging].map((line) => `  │ ${line}`);
}
