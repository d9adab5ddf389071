/**
 * Where a program is built and launched. Every path that a caller gives or gets is one of this machine's. A remote
 * machine sends and fetches the files behind them, so nothing that measures a program knows where it runs.
 */
import { listDevices, type DeviceListing } from "../../compiler/driver/devices.ts";
import { linkExecutable, type LinkOptions } from "../../compiler/driver/link.ts";
import type { Backend } from "../../compiler/program-map.ts";
import { launch, type LaunchOptions, type LaunchResult } from "../../native/index.ts";
import { tracerEnvironment, type TracerSettings } from "../../native/tracers/environment.ts";
import { cuptiLibraries } from "../external-tools.ts";
import type { Run } from "../run.ts";
import type { Control } from "../trial.ts";
import { localName } from "./shapes.ts";
import { locateProgram, runCommand, type CommandControl, type Ending } from "../trace/command.ts";
import type { Command } from "../trace/request.ts";

/** The paths among a program's arguments, each as a whole argument or after `=`. */
export interface NamedFiles {
  /** One that is in the working folder need not be among them. */
  readonly reads?: readonly string[];
  /** Files, or folders that exist. */
  readonly writes?: readonly string[];
  /** Caches, which only the program itself reads again. */
  readonly keeps?: readonly string[];
}

export interface Launch extends LaunchOptions, NamedFiles {
  /** A SHA-256 that is known already saves reading the file again. */
  readonly stdin?: { readonly file: string; readonly hash?: string } | Uint8Array;
}

/** If the connection was lost, this says how, and the process's own end is not known. */
export interface Linked {
  readonly lostLink?: string;
}

export interface TracedEnding extends Ending, Linked {
  /** Of the program, and its working folder, on the machine that ran it. */
  readonly path: string;
  readonly cwd: string;
  /** On the tracers' clock, if that is known. */
  readonly startedAt?: bigint;
}

export interface Machine {
  /** The name of a remote target. */
  readonly target?: string;
  /** Resolves once it has been reached, and any allocation granted. Nothing else needs this to be called first. */
  ready(): Promise<unknown>;
  /** What it writes is good only for this kind of machine to launch. */
  readonly link: (options: LinkOptions) => Promise<void>;
  launch(options: Launch): Promise<LaunchResult & Linked>;
  /** Leaves the tracers' files in the settings' folder. */
  runTraced(command: Command, settings: Omit<TracerSettings, "cupti">, control: CommandControl): Promise<TracedEnding>;
  listDevices(wanted?: readonly Backend[]): Promise<DeviceListing>;
  /** Makes a run say where it was measured. */
  sign<Measured extends Pick<Run, "origin" | "backend" | "device" | "target" | "tags">>(run: Measured): Measured;
}

export const thisMachine: Machine = {
  ready: () => Promise.resolve(),
  link: linkExecutable,
  launch,
  listDevices,
  sign: (run) => run,
  async runTraced(command, settings, control) {
    const inherited = { ...process.env, ...command.env };
    const env = tracerEnvironment({ ...settings, cupti: cuptiLibraries(inherited) }, inherited);
    const startedAt = process.hrtime.bigint();
    const ending = await runCommand(command, env, settings.folder, control);
    return { ...ending, startedAt, path: locateProgram(command), cwd: command.cwd ?? process.cwd() };
  },
};

/** Holds a target for as long as `work` takes. With no name it is this machine. */
export async function withMachine<Result>(
  name: string | undefined,
  control: Control,
  work: (machine: Machine) => Promise<Result>,
): Promise<Result> {
  if (name === undefined || name === localName) return work(thisMachine);
  const [{ findTarget }, { withRemote }] = await Promise.all([import("./registry.ts"), import("./pool.ts")]);
  return withRemote(findTarget(name), control, work);
}
