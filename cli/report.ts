/** How commands end: data on standard output, messages on standard error, and an exit status. */
import { failureOf } from "../profiles/failure.ts";
import type { Failure } from "../profiles/run.ts";

export function reportFailure({ kind, message }: Failure): void {
  console.error(message.startsWith("error: ") ? message : `error: ${message}`);
  process.exitCode = kind === "program" ? 2 : 1;
}

export function reportError(error: unknown): void {
  const failure = failureOf(error);
  if (failure) return reportFailure(failure);
  console.error("internal error: this is a fault in Kenaz, and not in your program.\n", error);
  process.exitCode = 1;
}

export function endQuietlyOnClosedPipe(): void {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") reportError(error);
  });
}

export const printJson = (value: unknown): void => console.log(JSON.stringify(value, undefined, 2));
