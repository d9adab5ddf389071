/** Runs a program inside a checking tool. */
import { findTool, type Tool } from "../external-tools.ts";
import { describeEnding, locateProgram, runCommand } from "../trace/command.ts";
import type { Command } from "../trace/request.ts";

/** Gives the reason if the program did not finish. */
export async function runUnder(
  tool: Tool,
  options: readonly string[],
  command: Command,
  scratch: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const args = [...options, locateProgram(command), ...command.args];
  const wrapped = { ...command, program: findTool(tool), args, outputFile: "/dev/null" };
  const ending = await runCommand(wrapped, { ...process.env, ...command.env }, scratch, { signal });
  signal?.throwIfAborted();
  const reason = describeEnding(ending);
  return reason && `${reason}\n${ending.output.trim().slice(-2000)}`.trim();
}
