/** The commands that show what the compiler did, and where it went wrong. */
import type { ExplainOptions } from "../explain.ts";
import type { ReduceOptions } from "../reduce.ts";
import { type Declaration, withSource } from "./declaration.ts";
import { backendOption, withInputOptions } from "./run-options.ts";

export const explaining: readonly Declaration[] = [
  {
    name: "explain",
    description: "say what was fused, made parallel, copied or checked, line by line",
    example: "kenaz explain kmeans.fut --backend multicore",
    declare: (command) =>
      withSource(command)
        .addOption(backendOption("which needs no device").default("cuda"))
        .option("--json", "print the remarks as JSON")
        .action(async (path: string, options: ExplainOptions) =>
          (await import("../explain.ts")).explain(path, options),
        ),
  },
  {
    name: "reduce",
    description: "shrink a program on which back ends or compilers disagree, or one crashes",
    example: "kenaz reduce prog.fut --input prog.in --between c,cuda",
    declare: (command) =>
      withInputOptions(command)
        .argument("<program.fut>")
        .option(
          "--between <sides>",
          "back ends, interpreter, toolchains or TOOLCHAIN:BACKEND, with commas (default: interpreter and --backend)",
        )
        .addOption(backendOption("for a side that names none (default: the best device's)"))
        .option("--entry <name>", "the entry point (default: main, or else the first)")
        .option("-o <file>", "write the small program there, and not to standard output")
        .addHelpText("after", "\nCtrl+C stops, and gives the smallest program so far.")
        .action(async (path: string, options: ReduceOptions) => (await import("../reduce.ts")).reduce(path, options)),
  },
];
