/** Says why an executable did not finish. */
import type { LaunchResult } from "../native/index.ts";
import { RunError } from "./failure.ts";
import type { Failure, Run } from "./run.ts";
import type { Linked } from "./targets/machine.ts";

const badAddress = "it touched memory that is not its own, as a bad index under #[unsafe] or a faulty driver can";

const signalCauses: Readonly<Record<string, string>> = {
  SIGSEGV: badAddress,
  SIGBUS: badAddress,
  SIGFPE: "it divided an integer by zero where checks are off",
  SIGABRT: "the driver or the C library gave up",
  SIGXFSZ: "its output passed the limit on a file's size",
};

/** The fields of a run that did not finish. */
export const endingWith = (failure: Failure | undefined): Pick<Run, "status" | "failure"> | undefined =>
  failure && {
    failure,
    status: failure.kind === "cancelled" || failure.kind === "disconnected" ? failure.kind : "crashed",
  };

/** `hasBegun` tells whether the entry point was ever called. */
export function explainExit({ status, signal, stderr, lostLink }: LaunchResult & Linked, hasBegun: boolean): RunError {
  if (lostLink) return new RunError("disconnected", lostLink);
  const output = new TextDecoder().decode(stderr.bytes).trim();
  const lastWords = output && `\n${output}`;
  if (signal === "SIGKILL") {
    return new RunError("memory", `The program was killed (SIGKILL), as happens when memory runs out.${lastWords}`);
  }
  if (signal) {
    const cause = signal in signalCauses ? `: ${signalCauses[signal]}` : "";
    return new RunError("crash", `The program crashed with ${signal}${cause}.${lastWords}`);
  }
  const message = /^Error: (.*)/ms.exec(output)?.[1];
  if (!message) return new RunError("crash", `The program ended early, with exit status ${status}.${lastWords}`);
  if (message.startsWith("Out of memory")) return new RunError("memory", message);
  if (message.startsWith("Bad input")) return new RunError("input", message);
  if (!hasBegun) return new RunError("device", message);
  const [, file, line, column] = /(\/(?!prelude\/)[^\n]*?):(\d+):(\d+)/.exec(message) ?? [];
  return new RunError("run", message, file ? { file, line: Number(line), column: Number(column) } : undefined);
}
