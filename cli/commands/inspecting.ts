/** The commands that look into any program's kernels. */
import { Option } from "commander";
import { panes } from "../../profiles/code/listing.ts";
import type { CodeOptions } from "../code.ts";
import type { SanitizeOptions } from "../sanitize.ts";
import type { TraceOptions } from "../trace.ts";
import { type Declaration, repeated, wholeNumber } from "./declaration.ts";
import { withPartOptions } from "./part-options.ts";
import { backendOption, withInputOptions } from "./run-options.ts";
import { withSettingOptions } from "./setting-options.ts";
import { targetOption } from "./targets.ts";
import { showOption } from "./views.ts";

export const inspecting: readonly Declaration[] = [
  {
    name: "trace",
    description: "profile any OpenCL or CUDA program, and store the run",
    example: "kenaz trace -- python3 train.py --steps 10",
    declare: (command) =>
      withPartOptions(command)
        .argument("<program>")
        .argument("[arguments...]")
        .passThroughOptions()
        .addOption(targetOption())
        .option("--cwd <folder>", "the program's working folder, on the target")
        .option("--send <file>", "a file that the program needs on a remote target; may be repeated", repeated)
        .option("--synchronous", "wait after each operation, so that none overlaps another")
        .option("--counters", "run the program a second time, to read hardware counters (CUDA)")
        .option("--no-code", "keep no kernel source or binaries")
        .addOption(showOption())
        .option("--json", "print the run as JSON, and move the program's output to standard error")
        .option("-o, --output <file>", "write the report or the JSON there, and move nothing")
        .addHelpText("after", "\nThe report goes to standard error. The exit status is the program's.")
        .action(async (program: string, args: string[], options: TraceOptions) =>
          (await import("../trace.ts")).trace(program, args, options),
        ),
  },
  {
    name: "code",
    description: "print a run's IR, kernels, PTX or machine code, or those of a dumped file",
    example: "kenaz code latest --pane machine --mix",
    declare: (command) =>
      command
        .argument("[run or file]", "a run's number, name or tag, or a file of code", "latest")
        .addOption(new Option("--pane <name>", "which form of the code").choices(panes))
        .option("--list", "list the panes that there are")
        .option("--card <name>", "compile OpenCL kernels for this AMD card, such as gfx90a")
        .option("--kernel <name>", "only the kernels whose names contain this")
        .option("--line <number>", "only the code that comes from this line of source", wholeNumber(1, 2 ** 31))
        .option("--mix", "count each kernel's instructions by class")
        .addOption(
          new Option("--editable", "print kernels or PTX for kenaz profile --kernels").conflicts([
            "json",
            "mix",
            "kernel",
            "line",
          ]),
        )
        .option("--json", "print JSON, with the kernel and the source of each line")
        .action(async (what: string, options: CodeOptions) => (await import("../code.ts")).code(what, options)),
  },
  {
    name: "sanitize",
    description: "find invalid accesses and races, and show how kernels reach their buffers",
    example: "kenaz sanitize dot.fut --random '[1000]f64 [1000]f64'",
    declare: (command) =>
      withInputOptions(withSettingOptions(command), "read arguments, or an executable's input, from a file")
        .argument("<program>", "a Futhark program, or after -- any executable")
        .argument("[arguments...]")
        .addOption(backendOption("cuda uses compute-sanitizer, and the others Oclgrind"))
        .option("--device <name>", "part of a device's name")
        .option("--entry <name>", "the entry point (default: main, or else the first)")
        .option("--timeout <seconds>", "report what was found by then (default: 30)", wholeNumber(1, 2 ** 21))
        .option("--json", "print the report as JSON")
        .addHelpText("after", "\nThe exit status is 1 if anything was found, or the program did not finish.")
        .action(async (program: string, args: string[], options: SanitizeOptions) =>
          (await import("../sanitize.ts")).sanitize(program, args, options),
        ),
  },
];
