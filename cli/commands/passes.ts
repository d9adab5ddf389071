/** The options that choose and watch the compiler's passes. */
import { type Command, Option } from "commander";

export interface PassFlags {
  readonly passes?: readonly string[];
  readonly without?: readonly string[];
  readonly verbose?: true;
  readonly verboseFile?: string;
}

export const passNames = (list: string, earlier: readonly string[] = []) => [
  ...earlier,
  ...(list.match(/[^\s,]+/g) ?? []),
];

export const withPassFlags = (command: Command) =>
  command
    .option("--without <passes>", "leave out these passes, which `kenaz dev --help` lists", passNames)
    .option("--passes <passes>", "optimise with these passes, in this order", passNames)
    .option("-v, --verbose", "verify and time each pass; -vFILE writes faulty IR to FILE")
    .addOption(new Option("--verbose-file <file>").implies({ verbose: true }).hideHelp());

/** The file of `-v` is optional, so it must be joined to the flag: `-v prog.fut` names the program. */
export const respellVerbose = (word: string): string => word.replace(/^(?:-v|--verbose=)(?=.)/s, "--verbose-file=");
