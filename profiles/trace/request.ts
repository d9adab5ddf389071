/** What to trace. */
import type { TracedMeasurement, TraceFilter } from "../run.ts";
import type { NamedFiles } from "../targets/machine.ts";

export interface Command {
  /** A path, or a name to look for in `PATH`. */
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd?: string;
  /** Added to this process's environment. */
  readonly env?: Readonly<Record<string, string>>;
  /** For standard input and output. */
  readonly inputFile?: string;
  readonly outputFile?: string;
  /** Files of this machine that a remote program needs. */
  readonly sends?: readonly string[];
  /** The folder that those, and a program that is sent, are relative to. By default the working one. */
  readonly sendsFrom?: string;
  /** Set if Kenaz built the program, which a remote machine then treats as it does a launch. */
  readonly files?: NamedFiles;
}

export interface TraceRequest extends Command {
  /** A registered target's name. By default this machine. */
  readonly target?: string;
  /** By default a timeline. */
  readonly measurement?: TracedMeasurement;
  readonly filter?: TraceFilter;
  readonly withoutCode?: boolean;
  /** Runs the program a second time, to read hardware counters. */
  readonly counters?: boolean;
}
