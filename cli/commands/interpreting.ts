/** The commands of the interpreter. */
import { Option } from "commander";
import type { EvalOptions } from "../eval.ts";
import type { RunOptions } from "../run.ts";
import { type Declaration, withSource } from "./declaration.ts";

export const interpreting: readonly Declaration[] = [
  {
    name: "run",
    description: "run a program in the interpreter",
    example: "echo '[1.0, 2.0] [3.0, 4.0]' | kenaz run dot.fut",
    declare: (command) =>
      withSource(command)
        .addOption(new Option("--no-warnings").hideHelp())
        .option("-e, --entry-point <name>", "the entry point", "main")
        .action(async (path: string, options: RunOptions) => (await import("../run.ts")).run(path, options)),
  },
  {
    name: "eval",
    description: "evaluate expressions in the interpreter",
    example: "kenaz eval 'scan (+) 0 (iota 5)'",
    declare: (command) =>
      command
        .argument("<expressions...>")
        .option("-f <program.fut>", "make this file's definitions available")
        .option("-w", "print no warnings")
        .action(async (texts: string[], options: EvalOptions) => (await import("../eval.ts")).evaluate(texts, options)),
  },
  {
    name: "repl",
    description: "enter definitions and expressions one at a time",
    example: "kenaz repl dot.fut",
    declare: (command) =>
      command
        .argument("[program.fut]", "a file to load")
        .action(async (path: string | undefined) => (await import("../repl.ts")).repl(path)),
  },
];
