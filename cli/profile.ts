/** `kenaz profile`. */
import { constants } from "node:os";
import type { Backend } from "../compiler/program-map.ts";
import { recordRun } from "../profiles/record.ts";
import type { Input, Progress } from "../profiles/run.ts";
import { openStore } from "../profiles/store.ts";
import { reportFailure } from "./report.ts";
import { showRun, type ShowOptions } from "./show-run.ts";

export interface ProfileOptions extends ShowOptions {
  readonly backend?: Backend;
  readonly device?: string;
  readonly entry?: string;
  readonly input?: string;
  readonly values?: string;
  readonly random?: string;
  readonly runs?: number;
  readonly counters?: true;
}

function inputOf({ input, values, random }: ProfileOptions): Input | undefined {
  if (input !== undefined) return { kind: "file", path: input === "-" ? "/dev/stdin" : input };
  if (values !== undefined) return { kind: "values", text: values };
  return random === undefined ? undefined : { kind: "random", shapes: random };
}

const endingSignals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

export async function profile(path: string, options: ProfileOptions): Promise<void> {
  const { backend, device, entry, runs: repetitions } = options;
  const cancellation = new AbortController();
  const cancel = (signal: NodeJS.Signals) => cancellation.abort(128 + constants.signals[signal]);

  function onProgress({ stage, message }: Progress): void {
    showStatus(`${message}…`);
    // A handler cannot run while the compiler does, so until then a signal keeps its power to end this process.
    if (stage === "compiling" || process.listenerCount("SIGINT", cancel) > 0) return;
    for (const signal of endingSignals) process.once(signal, cancel);
  }

  const store = openStore();
  try {
    const request = { path, backend, device, entry, repetitions, counters: options.counters, input: inputOf(options) };
    const outcome = await recordRun(request, { store, signal: cancellation.signal, onProgress });
    showStatus("");
    if (!outcome.ok) {
      reportFailure(outcome.failure);
      if (cancellation.signal.aborted) process.exitCode = cancellation.signal.reason as number;
    } else showRun(store, outcome.run, options);
  } finally {
    store.close();
  }
}
