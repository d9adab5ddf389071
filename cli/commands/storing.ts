/** The commands on stored runs. */
import type { RunsOptions } from "../runs.ts";
import { type Declaration, wholeNumber } from "./declaration.ts";

export const storing: readonly Declaration[] = [
  {
    name: "runs",
    description: "list stored runs, newest first",
    example: "kenaz runs dot.fut --limit 5",
    declare: (command) =>
      command
        .argument("[program.fut]", "list only this program's")
        .option("--limit <count>", "list at most this many", wholeNumber(1, 2 ** 31))
        .option("--json", "print the list as JSON")
        .action(async (path: string | undefined, options: RunsOptions) =>
          (await import("../runs.ts")).runs(path, options),
        ),
  },
];
