/** The options that say what a program is run on: its device, its entry point and its input. */
import { type Command, Option } from "commander";
import { backends } from "../../compiler/program-map.ts";
import { mostRepetitions } from "../../profiles/limits.ts";
import type { Input } from "../../profiles/run.ts";
import { wholeNumber } from "./declaration.ts";
import { withPartOptions } from "./part-options.ts";
import { withSettingOptions } from "./setting-options.ts";
import { targetOption } from "./targets.ts";

const inputKinds = ["input", "values", "random", "script"] as const;

/** At most one is given. */
export type InputOptions = { readonly [Kind in (typeof inputKinds)[number]]?: string };

/** For the commands that take any number of inputs. */
export type InputLists = { readonly [Kind in keyof InputOptions]?: readonly string[] };

export const backendOption = (description = "the back end (default: that of the best device)") =>
  new Option("--backend <name>", description).choices(backends);

const inputOption = (name: string, argument: string, description: string) =>
  new Option(`--${name} <${argument}>`, description).conflicts(inputKinds.filter((other) => other !== name));

export const withInputOptions = (command: Command, fromFile = "read arguments from a file, or - for standard input") =>
  command
    .addOption(inputOption("input", "file", fromFile))
    .addOption(inputOption("values", "text", "arguments in Futhark's text format"))
    .addOption(inputOption("random", "shapes", "random arguments, such as '[1000][3]f32 16i64'"));

/** What to run a program on, and how much of its timeline to keep. */
export function withRunOptions(command: Command): Command {
  withSettingOptions(command)
    .addOption(targetOption())
    .addOption(backendOption())
    .option("--device <name>", "part of a device's name")
    .option("--entry <name>", "the entry point or kernel (default: main, or else the first)")
    .option("--toolchain <name>", "the compiler, as `kenaz toolchain` lists them (default: this one)");
  withInputOptions(command)
    .addOption(inputOption("script", "expression", "FutharkScript that makes the arguments, such as 'grid 1000'"))
    .option(
      "--runs <count>",
      "timed repetitions (default: until the time is known well)",
      wholeNumber(1, mostRepetitions),
    );
  return withPartOptions(command);
}

const inputFrom: Readonly<Record<keyof InputOptions, (text: string) => Input>> = {
  input: (path) => ({ kind: "file", path: path === "-" ? "/dev/stdin" : path }),
  values: (text) => ({ kind: "values", text }),
  random: (shapes) => ({ kind: "random", shapes }),
  script: (text) => ({ kind: "script", text }),
};

export const inputsOf = (options: InputOptions | InputLists): Input[] =>
  inputKinds.flatMap((kind) => [options[kind] ?? []].flat().map(inputFrom[kind]));

export const inputOf = (options: InputOptions): Input | undefined => inputsOf(options).at(0);
