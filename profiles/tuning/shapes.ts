/** What is asked of the tuner, and what it finds. Plain data. */
import type { Backend } from "../../compiler/program-map.ts";
import type { Input, RunRequest } from "../run.ts";

/** Values of tuning parameters, by name. One that is absent has its default. */
export type Settings = Readonly<Record<string, number>>;

export interface TuneRequest extends Pick<RunRequest, "path" | "unsaved" | "entry" | "target" | "backend" | "device"> {
  /** By default those of the test blocks, or else the first that is offered. */
  readonly inputs?: readonly Input[];
  /** Timed repetitions in each process. By default as many as fit in a short while. */
  readonly repetitions?: number;
  /** For an input's first process. Later ones get a few times what that one took. */
  readonly timeoutSeconds?: number;
  /** Holds test blocks, without comment marks, to use in place of the program's. */
  readonly specificationFile?: string;
  /** The compiler to build with, if not this one. */
  readonly compiler?: string;
  /** One that is built already. */
  readonly executable?: string;
  readonly executableOptions?: readonly string[];
  /** What follows the program's name in that of the tuning file. */
  readonly extension?: string;
  /** Leaves the tuning file as it is. */
  readonly isDryRun?: boolean;
}

/** One value of one parameter, with the others at their best so far. */
export interface Trial {
  readonly parameter: string;
  readonly value: number;
  /** Over the defaults, as a geometric mean of the inputs. Absent if there was a problem. */
  readonly speedup?: number;
  /** Why the value cannot be used: a failure, another result, or too long a time. */
  readonly problem?: string;
  readonly isKept: boolean;
}

export interface TunedInput {
  readonly entry: string;
  readonly label: string;
  readonly defaultUs: number;
  readonly tunedUs: number;
}

export interface TunedParameter {
  readonly name: string;
  /** Its class, as `--print-params` gives it. */
  readonly kind: string;
  /** The default, if the compiler tells it. */
  readonly initial?: number;
  /** Absent if the default is the best. */
  readonly value?: number;
}

export interface Search {
  /** Those that bear on the inputs. */
  readonly parameters: readonly TunedParameter[];
  readonly trials: readonly Trial[];
}

export interface Tuning extends Search {
  readonly path: string;
  readonly backend: Backend;
  readonly inputs: readonly TunedInput[];
  /** Measured afresh after the search, so that its luckiest trial does not count. */
  readonly speedup: number;
  /** The tuning file, if the settings were written to it. */
  readonly file?: string;
}
