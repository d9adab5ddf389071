/** `kenaz trace`. */
import { fstatSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { openStore } from "../profiles/store.ts";
import { localName } from "../profiles/targets/shapes.ts";
import type { Ending } from "../profiles/trace/command.ts";
import { recordTrace } from "../profiles/trace/trace.ts";
import { filterOf, type PartOptions } from "./commands/part-options.ts";
import { reportFailure } from "./report.ts";
import { runText, type ShowOptions } from "./show-run.ts";

export interface TraceOptions extends ShowOptions, PartOptions {
  readonly target?: string;
  readonly cwd?: string;
  readonly send?: readonly string[];
  readonly synchronous?: true;
  readonly counters?: true;
  readonly code: boolean;
  readonly output?: string;
}

export async function trace(program: string, args: readonly string[], options: TraceOptions): Promise<void> {
  const { target, cwd, send: sends, synchronous, counters, code, json, output } = options;
  // Whatever would lose the trace is found out before the program runs.
  if (output) writeFileSync(output, "");
  const store = openStore();

  // The terminal sends its keys' signals to a local program too, which may go on.
  const isRemote = target !== undefined && target !== localName;
  const cancellation = new AbortController();
  const [ignore, cancel] = [() => {}, () => cancellation.abort()];
  const onKey = isRemote ? cancel : ignore;
  const handlers = Object.entries({ SIGINT: onKey, SIGQUIT: onKey, SIGTERM: cancel, SIGHUP: cancel });
  for (const [signal, handler] of handlers) process.on(signal, handler);
  let exitCode = 127;
  const onEnding = ({ status, signal }: Ending) => {
    exitCode = signal ? 128 + constants.signals[signal] : (status ?? 1);
    for (const [name] of handlers) process.off(name, ignore).on(name, cancel);
  };

  // Counters take a second process, which needs the input again. A remote program is sent all of it beforehand.
  const stdin = fstatSync(0);
  const isNamed = isRemote ? stdin.isFile() || stdin.isFIFO() : counters && stdin.isFile();
  const inputFile = isNamed ? "/dev/stdin" : undefined;
  const outcome = await recordTrace(
    {
      ...{ target, program, args, cwd, sends },
      inputFile,
      counters,
      withoutCode: !code,
      filter: filterOf(options),
      measurement: synchronous ? "synchronous" : "timeline",
    },
    { store, signal: cancellation.signal, attachedTo: json && !output ? 2 : 1, onEnding },
  );

  const { run } = outcome;
  if (run) {
    const report = `${runText(store, run, options)}\n`;
    if (output) writeFileSync(output, report);
    else (json ? process.stdout : process.stderr).write(json ? report : `\n${report}`);
  }
  if (!outcome.ok && (!run || run.status === "disconnected")) reportFailure(outcome.failure);
  store.close();
  process.exitCode = exitCode;
}
