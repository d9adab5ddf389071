/** The commands on files of values. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { primitiveTypes } from "../../compiler/syntax/primitive-types.ts";
import type { Step } from "../data/dataset.ts";
import type { Declaration } from "./declaration.ts";

function parseSeed(text: string): string {
  if (/^-?\d+$/.test(text)) return text;
  throw new InvalidArgumentError("It must be a whole number.");
}

function declareDataset(command: Command): void {
  const steps: Step[] = [];
  const inOrder = (option: Option, step: (text: string) => Step) =>
    command.addOption(option).on(`option:${option.name()}`, (text: string) => steps.push(step(text)));
  const generate = new Option(
    "-g, --generate <type>",
    "write a random value of a type such as [10]f32, or a given value",
  );
  inOrder(generate, (text) => ({ kind: "generate", text }));
  inOrder(new Option("-b, --binary", "write the binary format"), () => ({ kind: "format", format: "binary" }));
  inOrder(new Option("--text", "write the text format (the default)"), () => ({ kind: "format", format: "text" }));
  inOrder(new Option("-t, --type", "write only types"), () => ({ kind: "format", format: "type" }));
  for (const element of primitiveTypes.filter((type) => type !== "bool")) {
    const option = new Option(`--${element}-bounds <min:max>`, `the least and greatest ${element}`);
    inOrder(option, (text) => ({ kind: "bounds", element, text }));
  }
  command
    .option("-s, --seed <number>", "the seed of all random values", parseSeed, "1")
    .addHelpText("after", "\nFormats and bounds hold for each -g after them. Without -g, standard input is converted.")
    .action(async ({ seed }: { seed: string }) => (await import("../data/dataset.ts")).dataset(steps, BigInt(seed)));
}

export const data: readonly Declaration[] = [
  {
    name: "dataset",
    description: "generate random values, or convert between text and binary",
    example: "kenaz dataset -b --i64-bounds=0:9 -g '[100]i64' -g '[10]f32' > input.bin",
    declare: declareDataset,
  },
  {
    name: "datacmp",
    description: "list every difference between two files of values",
    example: "kenaz datacmp actual.out expected.out",
    declare: (command) =>
      command
        .argument("<actual>")
        .argument("<expected>")
        .action(async (actual: string, expected: string) =>
          (await import("../data/datacmp.ts")).datacmp(actual, expected),
        ),
  },
  {
    name: "dataget",
    description: "write a test case's input in the binary format",
    example: "kenaz dataget dot.fut '#0' | ./dot",
    declare: (command) =>
      command
        .argument("<program.fut>")
        .argument("<dataset>", "part of its name, file or types, or its number, as in #0")
        .action(async (path: string, name: string) => (await import("../data/dataget.ts")).dataget(path, name)),
  },
];
