/** The commands that serve editors. */
import { Option } from "commander";
import type { FormatOptions } from "../fmt.ts";
import type { Declaration } from "./declaration.ts";

export const editing: readonly Declaration[] = [
  {
    name: "fmt",
    description: "format programs in place, or standard input to standard output",
    example: "kenaz fmt --check *.fut",
    declare: (command) =>
      command
        .argument("[files...]")
        .option("--check", "change nothing, and fail if a file is not formatted")
        .action(async (paths: string[], options: FormatOptions) => (await import("../fmt.ts")).fmt(paths, options)),
  },
  {
    name: "lsp",
    description: "serve the language server protocol on standard input and output",
    example: "kenaz lsp",
    declare: (command) =>
      command
        // Many clients pass this to every server.
        .addOption(new Option("--stdio").hideHelp())
        .action(async () => (await import("../lsp/server.ts")).serve()),
  },
];
