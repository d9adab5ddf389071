/** Finds and loads the compiled addon. */
import { createRequire } from "node:module";
import { join } from "node:path";

export interface StartOptions {
  readonly executable: string;
  readonly args: readonly string[];
  /** Each is `NAME=VALUE`. */
  readonly env: readonly string[];
  readonly cwd: string;
  /** A path or bytes, or null if it is to come later. */
  readonly stdin: string | Uint8Array | null;
  /** A path, or empty to capture. */
  readonly stdoutFile: string;
  readonly outputLimit: number;
  readonly isAttached: boolean;
}

export interface Child {
  /** Signals its whole group. */
  readonly kill: (signal: number) => void;
  /** Gives it the input that was to come later. */
  readonly finishInput: (text: string) => void;
}

export interface Ending {
  /** -1 if a signal ended the process. */
  readonly status: number;
  /** 0 if the process exited. */
  readonly signal: number;
  readonly stdout: Uint8Array;
  readonly stdoutBytes: number;
  readonly stderr: Uint8Array;
  readonly stderrBytes: number;
}

/** A figure that NVML does not give is 0. */
export interface GpuSample {
  readonly name: string;
  readonly clockMHz: number;
  readonly topClockMHz: number;
  readonly memoryClockMHz: number;
  readonly celsius: number;
  /** Those that compute on it. */
  readonly processes: number;
  /** NVML's bits. */
  readonly throttleReasons: number;
}

interface Addon {
  /** One for each of NVIDIA's GPUs, and none where its driver is absent. */
  sampleGpus(): Promise<GpuSample[]>;
  /**
   * Starts a process in a group of its own, with the events' pipe as descriptor 3. The ending comes last.
   * Throws if the process cannot start.
   */
  start(options: StartOptions, onNews: (events: Uint8Array, ending?: Ending) => void): Child;
}

export const loadAddon = (): Addon =>
  createRequire(join(import.meta.dirname, "addon.ts"))("./build/kenaz.node") as Addon;
