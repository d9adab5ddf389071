/** How commands end: data on standard output, messages on standard error, and an exit status. */
import { getSystemErrorMap, styleText } from "node:util";
import { quote } from "shlex";
import { failureOf, UntrustedError } from "../profiles/failure.ts";
import type { Failure } from "../profiles/run.ts";
import { showStatus } from "./status.ts";
import { printable } from "./table.ts";

type Colour = Parameters<typeof styleText>[0];

/** Only a terminal gets colour, and `NO_COLOR` is honoured. */
export const coloured = (colour: Colour, text: string, stream: NodeJS.WriteStream = process.stdout): string =>
  stream.isTTY && stream.hasColors() ? styleText(colour, text, { validateStream: false }) : text;

/** Errors and warnings, each of which starts a line with its severity. What they quote cannot steer the terminal. */
export function printMessages(text: string): void {
  showStatus();
  const paint = (word: string) => coloured(["bold", word === "error:" ? "red" : "yellow"], word, process.stderr);
  console.error(text.replace(/[^\P{Cc}\t\n\r]/gu, "�").replace(/^(error|warning):/gm, paint));
}

export const warn = (message: string): void => printMessages(`warning: ${message}`);

export function reportFailure({ kind, message }: Failure): void {
  printMessages(message.startsWith("error: ") ? message : `error: ${message}`);
  process.exitCode = kind === "program" ? 2 : 1;
}

const verbs: Readonly<Record<string, string>> = {
  mkdir: "make the folder",
  mkdtemp: "make the folder",
  scandir: "list",
  stat: "find",
  lstat: "find",
  access: "write",
};

/** A system call's error as a sentence. */
function systemMessage(error: unknown): string | undefined {
  const { errno, syscall, path } = (error ?? {}) as NodeJS.ErrnoException;
  const reason = getSystemErrorMap().get(errno ?? 0)?.[1];
  if (!reason || !syscall) return undefined;
  const verb = syscall.startsWith("spawn") ? "run" : (verbs[syscall] ?? syscall);
  return `Cannot ${verb}${path ? ` ${path}` : ""}: ${reason.replace("illegal operation on a directory", "it is a folder")}.`;
}

/** A reader that has left wants no more, which is no error. */
export function reportError(error: unknown): void {
  if (error instanceof Error && "code" in error && error.code === "EPIPE") return;
  if (error instanceof UntrustedError) {
    const lines = [error.message, `If you trust its authors, run: kenaz trust ${quote(error.question.folder)}`];
    return reportFailure({ kind: "input", message: lines.map(printable).join("\n") });
  }
  const failure = failureOf(error);
  if (failure) return reportFailure({ ...failure, message: systemMessage(error) ?? failure.message });
  showStatus();
  console.error("internal error: this is a fault in Kenaz, and not in your program.\n", error);
  process.exitCode = 1;
}

export const printJson = (value: unknown): void => console.log(JSON.stringify(value, undefined, 2));
