/** The commands that record runs. */
import { type Command, Option } from "commander";
import { backends } from "../../compiler/program-map.ts";
import { mostRepetitions } from "../../profiles/limits.ts";
import type { ProfileOptions } from "../profile.ts";
import type { ShowOptions } from "../show-run.ts";
import { type Declaration, wholeNumber } from "./declaration.ts";
import { targetOption } from "./targets.ts";
import { tuning } from "./tuning.ts";
import { withPartOptions } from "./part-options.ts";
import { withSettingOptions } from "./setting-options.ts";
import { showOption } from "./views.ts";

const inputOptions = ["input", "values", "random", "script"];
export const inputOption = (name: string, argument: string, description: string) =>
  new Option(`--${name} <${argument}>`, description).conflicts(inputOptions.filter((other) => other !== name));

/** What to run a program on, and how much of its timeline to keep. */
export const withRunOptions = (command: Command) =>
  withPartOptions(
    withSettingOptions(command)
      .addOption(targetOption())
      .addOption(new Option("--backend <name>", "the back end (default: that of the best device)").choices(backends))
      .option("--device <name>", "part of a device's name")
      .option("--entry <name>", "the entry point or kernel (default: main, or else the first)")
      .option("--toolchain <name>", "the compiler, as `kenaz toolchain` lists them (default: this one)")
      .addOption(inputOption("input", "file", "read arguments from a file, or - for standard input"))
      .addOption(inputOption("values", "text", "arguments in Futhark's text format"))
      .addOption(inputOption("random", "shapes", "random arguments, such as '[1000][3]f32 16i64'"))
      .addOption(inputOption("script", "expression", "FutharkScript that makes the arguments, such as 'grid 1000'"))
      .option(
        "--runs <count>",
        "timed repetitions (default: until the time is known well)",
        wholeNumber(1, mostRepetitions),
      ),
  );

export const profiling: readonly Declaration[] = [
  {
    name: "profile",
    description: "run a program, show its kernels and store the run",
    example: "kenaz profile dot.fut --random '[1000000]f64 [1000000]f64'",
    declare: (command) =>
      withRunOptions(command)
        .argument(
          "<files...>",
          "one program (.fut, .cl, .cu, .c or .cpp), or results of `bench --json` to make readable",
        )
        .option("--kernels <file>", "run this kernel source or PTX, as kenaz code --editable prints it")
        .option("--no-tuning", "ignore the program's tuning file")
        .option("--counters", "also read hardware counters (CUDA)")
        .addOption(showOption())
        .option("--json", "print the run as JSON")
        .addHelpText(
          "after",
          "\nWith no input given, a test block's is used, or else random values of the entry point's types.",
        )
        .action(async (paths: string[], options: ProfileOptions) => {
          if (paths.every((path) => /\.json(\.gz)?$/i.test(path))) {
            const given = command.options.find(
              (option) => command.getOptionValueSource(option.attributeName()) === "cli",
            );
            if (given) command.error(`error: ${given.long} is for a program, and not for results.`);
            return (await import("../bench/profile-folder.ts")).profileResults(paths);
          }
          if (paths.length > 1)
            command.error("error: Give one program. `kenaz bench` and `kenaz matrix` take several.");
          return (await import("../profile.ts")).profile(paths[0], options);
        }),
  },
  {
    name: "report",
    description: "show a stored run's kernels, the costs of its lines, and advice",
    example: "kenaz report latest --show lines,advice",
    declare: (command) =>
      command
        .argument("[run]", "its number, name or tag", "latest")
        .addOption(showOption())
        .option("--json", "print the run as JSON")
        .action(async (run: string, options: ShowOptions) => (await import("../show-run.ts")).report(run, options)),
  },
  ...tuning,
];
