/** The commands that compare runs and compilers. */
import { InvalidArgumentError, Option } from "commander";
import { backends } from "../../compiler/program-map.ts";
import { diffSubjects } from "../../profiles/compare/shapes.ts";
import { mostRepetitions } from "../../profiles/limits.ts";
import type { CompareOptions } from "../compare/compare.ts";
import type { MatrixOptions } from "../compare/matrix.ts";
import { type Declaration, repeated, wholeNumber } from "./declaration.ts";
import { withSettingOptions } from "./setting-options.ts";

function percentage(text: string): number {
  const [, digits] = /^(\d+(?:\.\d+)?) ?%?$/.exec(text.trim()) ?? [];
  if (digits === undefined) throw new InvalidArgumentError("It must be a percentage, such as 5%.");
  return Number(digits) / 100;
}

const listed = (text: string, earlier: readonly string[] = []) => [
  ...earlier,
  ...text.split(",").map((it) => it.trim()),
];

function listedBackends(text: string, earlier?: readonly string[]): string[] {
  const names = listed(text, earlier);
  if (names.every((name) => backends.some((backend) => backend === name))) return names;
  throw new InvalidArgumentError(`Allowed choices are ${backends.join(", ")}.`);
}

const toolchains = () => import("../compare/toolchain.ts");

export const comparing: readonly Declaration[] = [
  {
    name: "compare",
    description: "say whether a run is faster than another, and which kernels made it so",
    example: "kenaz compare baseline latest --fail-above 5%",
    declare: (command) =>
      command
        .argument("<before>", "a run's number, name or tag, or a .kenaz file")
        .argument("[after]", "another", "latest")
        .addOption(new Option("--diff <what>", "show the two texts side by side").choices(diffSubjects))
        .option("--kernel <name>", "with --diff, only the kernels whose names contain this")
        .option(
          "--fail-above <percentage>",
          "exit with 1 if it is slower beyond noise, and by more than this",
          percentage,
        )
        .addOption(new Option("--markdown", "print the comparison as Markdown").conflicts("json"))
        .option("--json", "print the comparison as JSON")
        .action(async (before: string, after: string, options: CompareOptions) =>
          (await import("../compare/compare.ts")).compare(before, after, options),
        ),
  },
  {
    name: "matrix",
    description: "run programs on several inputs, compilers and back ends, interleaved",
    example: "kenaz matrix dot.fut --toolchain kenaz,futhark --sizes 1e3..1e7",
    declare: (command) =>
      withSettingOptions(command)
        .argument("[programs...]", "with none, list the matrices that were started")
        .option("--toolchain <names>", "the compilers, the first being the baseline (default: kenaz)", listed)
        .option("--target <names>", "the targets that share the rows (default: local)", listed)
        .option("--jobs <count>", "allocations to ask each Slurm target for (default: 1)", wholeNumber(1, 64))
        .option("--backend <names>", "the back ends (default: that of the best device)", listedBackends)
        .option("--device <name>", "part of a device's name")
        .option("--entry <name>", "the entry point (default: main, or else the first)")
        .option("--input <file>", "read arguments from a file", repeated)
        .option("--values <text>", "arguments in Futhark's text format", repeated)
        .option("--random <shapes>", "random arguments; n stands for the swept size, as in '[n][3]f32 n'", repeated)
        .option("--sizes <sizes>", "sweep these sizes: 1000,5000 or 1e3..1e6 or 256..4096x2")
        .option("--sweep <settings>", "sweep a kernel's form: 'block=32..1024 TILE=8,16'", repeated)
        .option("--runs <count>", "timed repetitions of each", wholeNumber(1, mostRepetitions))
        .option("--resume [number]", "go on with a matrix (default: the latest)", wholeNumber(1, 2 ** 31))
        .addOption(
          new Option("--show [number]", "print a matrix (default: the latest)")
            .argParser(wholeNumber(1, 2 ** 31))
            .conflicts("resume"),
        )
        .option("--kernels", "also print each row's kernels across the columns")
        .addOption(new Option("--markdown", "print the matrix as Markdown").conflicts("json"))
        .option("--json", "print the matrix as JSON")
        .addHelpText(
          "after",
          "\nThe input options may be repeated. With none, each program's test blocks give its inputs.",
        )
        .action(async (paths: string[], options: MatrixOptions) =>
          (await import("../compare/matrix.ts")).matrix(paths, options),
        ),
  },
  {
    name: "toolchain",
    description: "list, add and remove the compilers that runs can be built with",
    example: "kenaz toolchain add unfused 'kenaz --without=fuse' && kenaz profile dot.fut --toolchain unfused",
    declare(command) {
      command
        .command("list", { isDefault: true })
        .description("list them, with the releases of Futhark on PATH")
        .option("--json", "print the list as JSON")
        .action(async (options: { json?: true }) => (await toolchains()).list(options));
      command
        .command("add")
        .description("register a compiler's command, with any variables and flags")
        .argument("<name>")
        .argument("<command...>")
        .allowUnknownOption()
        .action(async (name: string, words: string[]) => (await toolchains()).add(name, words));
      command
        .command("remove")
        .description("forget a registered compiler; its runs stay")
        .argument("<name>")
        .action(async (name: string) => (await toolchains()).remove(name));
    },
  },
];
