/** Reads what clang, gcc, nvcc and OpenCL's drivers say of a program. */
import { resolve } from "node:path";
import { readSource, type SourceText } from "../../compiler/driver/sources.ts";
import { diagnostic, isError, ProgramError, type Diagnostic } from "../../compiler/syntax/diagnostics.ts";
import { offsetAt, sourceFile } from "../../compiler/syntax/source.ts";
import { RunError } from "../failure.ts";
import { isSource } from "../language-text.ts";

const level = String.raw`(?:fatal |catastrophic )?(?<level>error|warning)`;
const place = String.raw`(?<file>[^\s:][^:]*):(?<line>\d+)(?::(?<column>\d+))?`;
const formats = [
  `^${place}: ${level}: (?<message>.*)`,
  `^${level}: ${place}(?: <[^>]*>)?: (?<message>.*)`, // PoCL
  String.raw`^(?<file>\S.*?)\((?<line>\d+)\): ${level}(?: #[\w-]+)?: (?<message>.*)`, // nvcc
].map((format) => new RegExp(format, "d"));

const mostDiagnostics = 50;

/** Paths in the log are taken from `folder`. */
export function readDiagnostics(log: string, sources: readonly SourceText[], folder: string): Diagnostic[] {
  const found = new Map<string, Diagnostic>();
  for (const row of log.split("\n")) {
    const { file, line, column, level, message } =
      formats.map((format) => format.exec(row)?.groups).find(Boolean) ?? {};
    if (!file || !isSource(file) || found.size === mostDiagnostics) continue;
    const path = resolve(folder, file);
    const whole =
      sources.find((source) => source.path === path)?.text ?? (level === "error" ? readSource(path) : undefined);
    if (whole === undefined) continue;
    const source = sourceFile(path, whole.replace(/^\uFEFF/, ""));
    const from = offsetAt(source, +line, 1);
    const text = source.text.slice(from, source.lineStarts[+line]).trimEnd();
    // Columns count bytes. nvcc gives none, but often quotes the name.
    const named = text.search(new RegExp(`\\b${/"(\w+)"/.exec(message)?.[1] ?? "$^"}\\b`));
    const at = column ? Buffer.from(text).toString("utf8", 0, +column - 1).length : named;
    const [start, length] =
      at < 0
        ? [Math.max(0, text.search(/\S/)), text.trim().length]
        : [at, /^\w+/.exec(text.slice(at))?.[0].length ?? 1];
    const span = { file: source, start: from + start, end: Math.min(from + start + length, source.text.length) };
    found.set(
      row,
      diagnostic(level === "error" ? "error" : "warning", span, message.replace(/['‘"]([^'’"]+)['’"]/g, "`$1`")),
    );
  }
  return [...found.values()];
}

/** The errors on their lines or, if none has one, the end of the log after `opening`. */
export function compilerError(opening: string, log: string, sources: readonly SourceText[], folder: string): Error {
  const errors = readDiagnostics(log, sources, folder).filter(isError);
  return errors.length > 0
    ? new ProgramError(errors)
    : new RunError("tool", `${opening}\n${log.trim().slice(-4000)}`.trim());
}
