/** Runs a program that is not Kenaz's own, with its streams and environment as near to a shell's as can be. */
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { delimiter, resolve } from "node:path";
import { unlessGone } from "../../compiler/driver/guardian.ts";
import { isExecutable } from "../external-tools.ts";
import { RunError } from "../failure.ts";
import { OutputPipe } from "./output-pipe.ts";
import type { Command } from "./request.ts";

export interface CommandControl {
  readonly signal?: AbortSignal;
  /** Gives the program this process's terminal and streams, with this descriptor as its standard output. */
  readonly attachedTo?: 1 | 2;
}

export interface Ending {
  /** Null if a signal ended it. */
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
  /** The end of what it printed, unless it was attached. */
  readonly output: string;
}

/** The absolute path of what a shell would run. */
export function locateProgram({ program, cwd = ".", env }: Command): string {
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new RunError("input", `There is no folder ${cwd}.`);
  const folders = program.includes("/") ? [""] : (env?.PATH ?? process.env.PATH ?? "").split(delimiter);
  const isFile = (path: string) => fs.existsSync(path) && fs.statSync(path).isFile();
  const paths = folders.map((folder) => resolve(cwd, folder, program));
  const path = paths.find(isExecutable) ?? paths.find(isFile);
  if (path) return path;
  const hint = isFile(resolve(cwd, program)) ? ` For the one in this folder, write ./${program}.` : "";
  throw new RunError("input", `There is no program "${program}".${hint}`);
}

/** With whatever it has left running. */
const killGroup = ({ pid }: ChildProcess) => pid && unlessGone(() => process.kill(-pid, "SIGKILL"));

export async function runCommand(
  command: Command,
  env: NodeJS.ProcessEnv,
  scratch: string,
  { signal, attachedTo }: CommandControl,
): Promise<Ending> {
  const { program, args, cwd, inputFile, outputFile } = command;
  const path = locateProgram(command);
  const pipe = new OutputPipe(scratch);
  const opened: number[] = [];
  const open = (file: string, flags: string) => opened[opened.push(fs.openSync(resolve(cwd ?? "", file), flags)) - 1];
  try {
    signal?.throwIfAborted();
    const log = open(pipe.path, "w");
    const stdio = [
      inputFile ? open(inputFile, "r") : attachedTo ? 0 : ("ignore" as const),
      outputFile ? open(outputFile, "w") : (attachedTo ?? log),
      attachedTo ? 2 : log,
    ];
    const child = spawn(path, args, { argv0: program, cwd, env, stdio, detached: !attachedTo });
    const kill = () => (attachedTo ? child.kill("SIGTERM") : killGroup(child));
    signal?.addEventListener("abort", kill);
    await once(child, "exit")
      .catch((error: NodeJS.ErrnoException) => {
        throw new RunError(
          "input",
          `Cannot run ${program}: ${error.code === "EACCES" ? "it is not executable" : error.message}.`,
        );
      })
      .finally(() => signal?.removeEventListener("abort", kill));
    if (!attachedTo) killGroup(child);
    return { status: child.exitCode, signal: child.signalCode, output: pipe.text() };
  } finally {
    pipe.close();
    for (const file of opened) fs.closeSync(file);
  }
}

/** Nothing if it succeeded. */
export const describeEnding = ({ status, signal }: Ending): string | undefined =>
  signal ? `The program was ended by ${signal}.` : status ? `The program exited with status ${status}.` : undefined;
