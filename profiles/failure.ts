/** Why a run could not be recorded. */
import { BuildError } from "../compiler/build-error.ts";
import { ProgramError } from "../compiler/syntax/diagnostics.ts";
import { EventsError } from "../native/events.ts";
import type { Failure, FailureKind } from "./run.ts";

/** A failure that the user can act on. Any other exception is a fault in Kenaz. */
export class RunError extends Error {
  override readonly name = "RunError";
  readonly failure: Failure;

  constructor(kind: FailureKind, message: string, place?: Failure["place"]) {
    super(message);
    this.failure = {
      kind,
      message,
      ...(place && { place: { file: place.file, line: place.line, column: place.column } }),
    };
  }
}

export interface TrustQuestion {
  readonly folder: string;
  /** What would run, to follow "asks to run". */
  readonly what: string;
}

/** No `RunError`, since it is a question for the user and no failure to be recorded. */
export class UntrustedError extends Error {
  override readonly name = "UntrustedError";
  readonly question: TrustQuestion;

  constructor(question: TrustQuestion) {
    super(`The folder ${question.folder} is not trusted, and asks to run ${question.what}`);
    this.question = question;
  }
}

export const cancellation: Failure = { kind: "cancelled", message: "The run was cancelled." };

/** Nothing if the error is a fault in Kenaz. */
export function failureOf(error: unknown): Failure | undefined {
  if (error instanceof RunError) return error.failure;
  if (error instanceof BuildError || (error instanceof Error && "syscall" in error)) {
    return { kind: "tool", message: error.message };
  }
  if (error instanceof EventsError) return { kind: "crash", message: error.message };
  if (!(error instanceof ProgramError)) return undefined;
  const { file, line, column } = error.diagnostics[0].range;
  return { kind: "program", message: error.message, place: { file, line, column } };
}

/** Throws a fault in Kenaz again. Once work is cancelled, any error is put down to that. */
export function expectedFailure(error: unknown, signal?: AbortSignal): Failure {
  const failure = signal?.aborted ? cancellation : failureOf(error);
  if (!failure) throw error;
  return failure;
}
