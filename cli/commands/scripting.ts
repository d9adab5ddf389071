/** The commands that run FutharkScript. */
import type { Command } from "commander";
import type { LiterateFlags } from "../literate.ts";
import type { ScriptFlags, ScriptSource } from "../script.ts";
import { type Declaration, repeated } from "./declaration.ts";
import { backendOption } from "./run-options.ts";

const withServer = (command: Command) =>
  command
    .addOption(backendOption("the back end").default("c"))
    .option("--futhark <program>", "build with this compiler")
    .option("--pass-option <option>", "give the server this option", repeated)
    .option("--pass-compiler-option <option>", "give the compiler this option", repeated)
    .option("--skip-compilation", "run the server that `--server` has built beside the program")
    .option("-v, --verbose", "name each step, and show what #[trace] prints");

function declareScript(command: Command): void {
  const sources: ScriptSource[] = [];
  const inOrder = (kind: ScriptSource["kind"]) => (text: string) => void sources.push({ kind, text });
  withServer(command)
    .argument("<program>", "a .fut file, or a server built with --server")
    .argument("[expression]", "evaluated last")
    .option("-e, --expression <script>", "evaluate this; only the last value is printed", inOrder("text"))
    .option("-f, --file <file>", "evaluate the expression in this file", inOrder("file"))
    .option("-b, --binary", "print the value in the binary data format")
    .option("-D, --debug", "have the server log every operation")
    .option("-L, --log", "have the server log its phases")
    .action(async (path: string, text: string | undefined, flags: ScriptFlags) => {
      if (text !== undefined) inOrder("text")(text);
      await (await import("../script.ts")).script(path, sources, flags);
    });
}

export const scripting: readonly Declaration[] = [
  {
    name: "script",
    description: "compile a program and evaluate FutharkScript against it",
    example: "kenaz script dot.fut 'main [1.0, 2.0] [3.0, 4.0]'",
    declare: declareScript,
  },
  {
    name: "literate",
    description: "turn a commented program into Markdown, with results and images",
    example: "kenaz literate tutorial.fut --output=tutorial.md",
    declare: (command) =>
      withServer(command)
        .argument("<program.fut>")
        .option("-o, --output <file>", "where to write it (default: the program's name with .md)")
        .option("--stop-on-error", "write nothing if a directive fails")
        .action(async (path: string, flags: LiterateFlags) => (await import("../literate.ts")).literate(path, flags)),
  },
];
