/** The commands that show what the compiler did, and where it went wrong. */
import { Option } from "commander";
import { backends } from "../../compiler/program-map.ts";
import type { ExplainOptions } from "../explain.ts";
import type { ReduceOptions } from "../reduce.ts";
import { type Declaration, withSource } from "./declaration.ts";
import { inputOption } from "./profiling.ts";

export const explaining: readonly Declaration[] = [
  {
    name: "explain",
    description: "say what was fused, made parallel, copied or checked, line by line",
    example: "kenaz explain kmeans.fut --backend multicore",
    declare: (command) =>
      withSource(command)
        .addOption(new Option("--backend <name>", "which needs no device").choices(backends).default("cuda"))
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
      command
        .argument("<program.fut>")
        .option(
          "--between <sides>",
          "back ends, interpreter, toolchains or TOOLCHAIN:BACKEND, with commas (default: interpreter and --backend)",
        )
        .addOption(
          new Option("--backend <name>", "for a side that names none (default: the best device's)").choices(backends),
        )
        .option("--entry <name>", "the entry point (default: main, or else the first)")
        .addOption(inputOption("input", "file", "read arguments from a file"))
        .addOption(inputOption("values", "text", "arguments in Futhark's text format"))
        .addOption(inputOption("random", "shapes", "random arguments, such as '[1000][3]f32 16i64'"))
        .option("-o <file>", "write the small program there, and not to standard output")
        .addHelpText("after", "\nCtrl+C stops, and gives the smallest program so far.")
        .action(async (path: string, options: ReduceOptions) => (await import("../reduce.ts")).reduce(path, options)),
  },
];
