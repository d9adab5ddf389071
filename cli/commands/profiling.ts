/** The commands that record runs. */
import type { ProfileOptions } from "../profile.ts";
import type { ShowOptions } from "../show-run.ts";
import type { Declaration } from "./declaration.ts";
import { withRunOptions } from "./run-options.ts";
import { tuning } from "./tuning.ts";
import { showOption } from "./views.ts";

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
