/** `kenaz check`. */
import { type CheckedSources, checkFile } from "../compiler/driver/sources.ts";
import { type Diagnostic, formatDiagnostic, ProgramError, requireNoErrors } from "../compiler/syntax/diagnostics.ts";
import { printMessages } from "./report.ts";

export interface CheckOptions {
  readonly w?: true;
  readonly Werror?: true;
}

/** Prints the warnings, or throws the errors. */
export function check(path: string, options: CheckOptions): CheckedSources {
  const checked = checkFile(path);
  requireNoErrors(checked.diagnostics);
  reportWarnings(checked.diagnostics, options);
  return checked;
}

export function reportWarnings(diagnostics: readonly Diagnostic[], options: CheckOptions): void {
  if (diagnostics.length === 0) return;
  if (options.Werror) {
    const note = "--Werror makes this warning an error";
    throw new ProgramError(
      diagnostics.map((warning) => ({ ...warning, severity: "error", notes: [...warning.notes, note] })),
    );
  }
  if (!options.w) printMessages(diagnostics.map(formatDiagnostic).join("\n\n"));
}
