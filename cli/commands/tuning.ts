/** `kenaz autotune`. */
import { InvalidArgumentError } from "commander";
import { mostRepetitions } from "../../profiles/limits.ts";
import type { AutotuneOptions } from "../autotune.ts";
import { type Declaration, repeated, wholeNumber } from "./declaration.ts";
import { backendOption } from "./run-options.ts";
import { targetOption } from "./targets.ts";

function seconds(text: string): number {
  if (/^-?\d{1,6}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number of seconds, or negative for no limit.");
}

export const tuning: readonly Declaration[] = [
  {
    name: "autotune",
    description: "search for the fastest thresholds and sizes, and write a tuning file",
    example: "kenaz autotune dot.fut --random '[1000]f64 [1000]f64' --random '[9000000]f64 [9000000]f64'",
    declare: (command) =>
      command
        .argument("<program.fut>")
        .addOption(targetOption())
        .addOption(backendOption())
        .option("--device <name>", "part of a device's name")
        .option("--entry <name>", "tune only this entry point")
        .option("--input <file>", "tune for the arguments in a file; may be repeated", repeated)
        .option("--values <text>", "the same, for arguments in Futhark's text format", repeated)
        .option("--random <shapes>", "the same, for random arguments", repeated)
        .option("--spec-file <file>", "take the test blocks from this file")
        .option(
          "--runs <count>",
          "repetitions for each trial (default: up to 200, within 0.15 s)",
          wholeNumber(1, mostRepetitions),
        )
        .option("--timeout <seconds>", "for an input's first trial; negative for none (default: 60)", seconds)
        .option("--tuning <extension>", "write PROGRAM.fut.EXTENSION (default: tuning)")
        .option("--futhark <program>", "build with this compiler")
        .option("--skip-compilation", "use the executable beside the program")
        .option("--pass-option <option>", "give the executable this option", repeated)
        .option("--dry-run", "leave the tuning file as it is")
        .option("-v, --verbose", "print each trial")
        .option("--json", "print the search as JSON")
        .addHelpText(
          "after",
          "\nWith no input given, the test blocks' are used, except those tagged nobench or notune.",
        )
        .action(async (path: string, options: AutotuneOptions) =>
          (await import("../autotune.ts")).autotune(path, options),
        ),
  },
];
