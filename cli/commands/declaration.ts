/** What the files of this folder declare commands with. They load at every start, so they import no work, only types. */
import { type Command, InvalidArgumentError, Option } from "commander";

export interface Declaration {
  readonly name: string;
  /** Starts in lower case, with no full stop. A command without one is left out of the help. */
  readonly description?: string;
  /** A line of shell for `--help`. */
  readonly example?: string;
  /** Rewrites a word of the command line that Futhark's parser takes and ours does not. */
  readonly respell?: (word: string) => string;
  /** Adds the arguments, the options, and an action that imports the command's code. */
  readonly declare: (command: Command) => unknown;
}

export const wholeNumber = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
};

/** For an option that may be given many times. */
export const repeated = (value: string, earlier: readonly string[] = []) => [...earlier, value];

export const withSource = (command: Command) =>
  command
    .argument("<program.fut>")
    .option("-w", "print no warnings")
    .addOption(new Option("-W").implies({ w: true }).hideHelp())
    .option("--Werror", "treat warnings as errors");
