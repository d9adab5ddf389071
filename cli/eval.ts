/** `kenaz eval`, and what it shares with `kenaz repl`. */
import { Session, withEntryPlaces, type SessionObservers } from "../compiler/driver/session.ts";
import { RunFailure, type TypedValue } from "../compiler/interpreter/interpreter.ts";
import { showValue } from "../compiler/interpreter/show.ts";
import { formatDiagnostic } from "../compiler/syntax/diagnostics.ts";
import { failureOf, RunError } from "../profiles/failure.ts";

export interface EvalOptions {
  readonly f?: string;
  readonly w?: true;
}

export const printing: SessionObservers = {
  trace: (line) => console.log(withEntryPlaces(line)),
  warn: (warnings) => warnings.forEach((warning) => console.error(withEntryPlaces(formatDiagnostic(warning)))),
};

export const printValue = ({ value, type }: TypedValue): void => console.log(showValue(value, type));

/** What the user can act on becomes a `RunError`. */
export function inSession(work: () => void): void {
  try {
    work();
  } catch (error) {
    const failure = error instanceof RunFailure ? { kind: "run" as const, message: error.message } : failureOf(error);
    throw failure ? new RunError(failure.kind, withEntryPlaces(failure.message)) : error;
  }
}

export function evaluate(expressions: readonly string[], { f, w }: EvalOptions): void {
  inSession(() => {
    const session = new Session(w ? { ...printing, warn() {} } : printing, f);
    for (const expression of expressions) printValue(session.evaluate(expression));
  });
}
