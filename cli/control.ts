/** Progress on the terminal, and cancelling by signal, for a command that measures. */
import { constants } from "node:os";
import type { Progress } from "../profiles/run.ts";
import type { Control } from "../profiles/trial.ts";
import { showStatus } from "./status.ts";

const endingSignals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** If a signal cancelled the work, the process's exit status says so, whatever the command then sets. */
export async function withControl<T>(work: (control: Required<Control>) => Promise<T>): Promise<T> {
  const cancellation = new AbortController();
  function cancel(signal: NodeJS.Signals): void {
    process.once("exit", () => (process.exitCode = 128 + constants.signals[signal]));
    cancellation.abort();
  }
  function onProgress({ stage, message }: Progress): void {
    showStatus(`${message}…`);
    // A handler cannot run while the compiler does, so until then a signal keeps its power to end this process.
    if (stage === "compiling" || cancellation.signal.aborted || process.listenerCount("SIGINT", cancel) > 0) return;
    for (const signal of endingSignals) process.once(signal, cancel);
  }
  try {
    return await work({ signal: cancellation.signal, onProgress });
  } finally {
    showStatus();
  }
}
