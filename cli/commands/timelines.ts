/** The commands that show a run's events. */
import type { MemoryOptions } from "../timeline/memory.ts";
import type { TimelineOptions } from "../timeline/timeline.ts";
import type { Declaration } from "./declaration.ts";
import { duration } from "./part-options.ts";
import { withRunOptions } from "./run-options.ts";

const runOrProgram = ["[run]", "a stored run's number, name or tag, or a program.fut to run now", "latest"] as const;

export const timelines: readonly Declaration[] = [
  {
    name: "timeline",
    description: "show what the host and the device did and when, with waits and idle gaps",
    example: "kenaz timeline latest --from 0 --to 2ms --events",
    declare: (command) =>
      withRunOptions(
        command
          .argument(...runOrProgram)
          .option("--find <text>", "only what has this in its name or its file:line")
          .option("--events", "list each event too")
          .option("--json", "print the timeline as JSON, with each event"),
      ).action(async (run: string, options: TimelineOptions) =>
        (await import("../timeline/timeline.ts")).timeline(run, options),
      ),
  },
  {
    name: "memory",
    description: "show a run's arrays, its memory over time, and what was live at the peak",
    example: "kenaz memory latest --all",
    declare: (command) =>
      withRunOptions(
        command
          .argument(...runOrProgram)
          .option("--at <time>", "list what was live then, and not at the peak", duration)
          .option("--all", "list every allocation too")
          .option("--json", "print the memory as JSON, with every allocation"),
      ).action(async (run: string, options: MemoryOptions) =>
        (await import("../timeline/memory.ts")).memory(run, options),
      ),
  },
];
