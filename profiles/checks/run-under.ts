/** Runs a program inside a checking tool. */
import { findTool, type Tool } from "../external-tools.ts";
import { describeEnding, locateProgram, runCommand } from "../trace/command.ts";
import type { Command } from "../trace/request.ts";
import type { Control } from "../trial.ts";

export interface CheckControl extends Control {
  /** How long a tool may take. What it has found by then is reported. */
  readonly patienceSeconds?: number;
  /** Has Oclgrind simulate only the first and the last group of each launch. */
  readonly isSampled?: boolean;
}

/** Gives the reason if the program did not finish. */
export async function runUnder(
  tool: Tool,
  options: readonly string[],
  command: Command,
  scratch: string,
  { signal, patienceSeconds = 30 }: CheckControl,
): Promise<string | undefined> {
  const args = [...options, locateProgram(command), ...command.args];
  const wrapped = { ...command, program: findTool(tool), args, outputFile: "/dev/null" };
  const patience = AbortSignal.timeout(1000 * patienceSeconds);
  const either = AbortSignal.any(signal ? [signal, patience] : [patience]);
  const ending = await runCommand(wrapped, { ...process.env, ...command.env }, scratch, { signal: either });
  signal?.throwIfAborted();
  const reason = describeEnding(ending);
  if (reason && patience.aborted)
    return `It was not done in ${patienceSeconds} s. A smaller input lets it reach the end.`;
  return reason && `${reason}\n${ending.output.trim().slice(-2000)}`.trim();
}
