/** Launches an executable and collects its output and events. */
import { constants } from "node:os";
import { loadAddon, type Child, type Ending, type StartOptions } from "./addon.ts";
import {
  EventDecoder,
  type CodeDump,
  type DeviceDescription,
  type EventBatch,
  type KernelResources,
  type Measurement,
} from "./events.ts";

export * from "./events.ts";

export interface LaunchOptions {
  /** A path; `PATH` is not searched. */
  readonly executable: string;
  readonly args?: readonly string[];
  /** Added to this process's environment. */
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  /** Empty by default. */
  readonly stdin?: { readonly file: string } | Uint8Array;
  /** Sends all standard output to this file, and captures none. */
  readonly stdoutFile?: string;
  /** Gives the process this one's standard streams and terminal, and captures nothing. */
  readonly isAttached?: boolean;
  /** How much to keep of the start of standard output, and of the end of standard error. 1 MiB by default. */
  readonly outputLimit?: number;
  /** The repetitions to run, in order, in place of `-r`. The last one's result is printed. */
  readonly repetitions?: readonly Measurement[];
  /** Once untraced repetitions have taken this long in all, the remaining untraced ones are skipped. */
  readonly untracedBudgetMs?: number;
  /** If this throws, the process is ended and `launch` rejects. */
  readonly onEvents?: (batch: EventBatch) => void;
  /** Ends the whole process group, after a moment for its last events. `launch` then resolves, with `cancelled` set. */
  readonly signal?: AbortSignal;
  /** Does the same, this long after the process starts. */
  readonly timeoutMs?: number;
}

export interface CapturedOutput {
  readonly bytes: Uint8Array;
  /** How much the process wrote, which is more than `bytes` holds if the limit was passed. */
  readonly totalBytes: number;
}

export interface LaunchResult {
  /** Null if a signal ended the process. */
  readonly status: number | null;
  /** Such as "SIGSEGV". Null if the process exited. */
  readonly signal: string | null;
  readonly cancelled: boolean;
  readonly stdout: CapturedOutput;
  readonly stderr: CapturedOutput;
  /** Gathered from all batches. The device is absent if the process ended before opening one. */
  readonly device: DeviceDescription | undefined;
  readonly resources: readonly KernelResources[];
  readonly dumps: readonly CodeDump[];
}

const { SIGKILL, SIGTERM } = constants.signals;
const graceMs = 250;
export const defaultOutputLimit = 2 ** 20;

/** A backlog is decoded in pieces that fit in a processor's cache. */
const batchBytes = 2 ** 19;

/** Starts a process whose events go to `onNews`, with its ending last. Gives a function that signals it. */
export type Starter = (
  options: LaunchOptions,
  onNews: (events: Uint8Array, ending?: Ending) => void,
) => (signal: number) => void;

export const settingsOf = (variables: NodeJS.ProcessEnv): string[] =>
  Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));

export const startChild = (
  options: LaunchOptions,
  stdin: StartOptions["stdin"],
  onNews: Parameters<Starter>[1],
): Child =>
  loadAddon().start(
    {
      executable: options.executable,
      args: options.args ?? [],
      env: settingsOf({ ...process.env, ...variablesOf(options) }),
      cwd: options.cwd ?? process.cwd(),
      stdin,
      stdoutFile: options.stdoutFile ?? "",
      outputLimit: options.outputLimit ?? defaultOutputLimit,
      isAttached: options.isAttached ?? false,
    },
    onNews,
  );

const startHere: Starter = ({ stdin = new Uint8Array(), ...options }, onNews) =>
  startChild(options, stdin instanceof Uint8Array ? stdin : stdin.file, onNews).kill;

/** Resolves however the process ends. Rejects if it cannot start, or writes something other than events. */
export async function launch(options: LaunchOptions, start = startHere): Promise<LaunchResult> {
  const { signal } = options;
  const decoder = new EventDecoder();
  const found = { devices: [] as DeviceDescription[], resources: [] as KernelResources[], dumps: [] as CodeDump[] };
  const { promise, resolve } = Promise.withResolvers<Ending>();
  let failure: { readonly error: unknown } | undefined;

  function receive(chunk: Uint8Array): void {
    if (failure) return;
    try {
      const batch = decoder.decode(chunk);
      if (!batch) return;
      found.devices.push(...batch.devices);
      found.resources.push(...batch.resources);
      found.dumps.push(...batch.dumps);
      options.onEvents?.(batch);
    } catch (error) {
      failure = { error };
      kill(SIGKILL);
    }
  }

  const kill = start(options, (events, ending) => {
    for (let at = 0; at < events.length; at += batchBytes) receive(events.subarray(at, at + batchBytes));
    if (ending) resolve(ending);
  });
  let wasCancelled = false;
  function cancel(): void {
    wasCancelled = true;
    kill(SIGTERM);
    setTimeout(kill, graceMs, SIGKILL).unref();
  }
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  const deadline = options.timeoutMs === undefined ? undefined : setTimeout(cancel, options.timeoutMs);
  const ending = await promise;
  clearTimeout(deadline);
  signal?.removeEventListener("abort", cancel);
  if (failure) throw failure.error;

  return {
    status: ending.signal ? null : ending.status,
    signal: ending.signal ? signalName(ending.signal) : null,
    cancelled: wasCancelled && ending.signal !== 0,
    stdout: { bytes: ending.stdout, totalBytes: ending.stdoutBytes },
    stderr: { bytes: ending.stderr, totalBytes: ending.stderrBytes },
    device: found.devices[0],
    resources: found.resources,
    dumps: found.dumps,
  };
}

/** What is added to the process's environment. One that is undefined is taken out of it. */
export const variablesOf = ({ env, repetitions, untracedBudgetMs }: LaunchOptions): NodeJS.ProcessEnv => ({
  ...env,
  KENAZ_EVENTS: "3",
  KENAZ_REPETITIONS: repetitions?.map((measurement) => measurement[0]).join(""),
  KENAZ_UNTRACED_BUDGET_MS: untracedBudgetMs?.toString(),
});

const signalName = (number: number): string =>
  Object.entries(constants.signals).find(([, value]) => value === number)?.[0] ?? `signal ${number}`;
