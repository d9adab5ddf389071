/** The commands that look into any program's kernels. */
import type { TraceOptions } from "../trace.ts";
import type { Declaration } from "./declaration.ts";
import { withPartOptions } from "./part-options.ts";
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
];
