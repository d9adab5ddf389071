/** The options that keep only part of a timeline. */
import { type Command, InvalidArgumentError } from "commander";
import { parseDuration } from "../../profiles/format.ts";
import type { TraceFilter } from "../../profiles/run.ts";

export interface PartOptions {
  readonly from?: number;
  readonly to?: number;
  readonly only?: string;
}

export function duration(text: string): number {
  const us = parseDuration(text);
  if (Number.isFinite(us)) return us;
  throw new InvalidArgumentError("It must be a time with its unit, such as 250us, 1.5ms or 2s.");
}

export const withPartOptions = (command: Command) =>
  command
    .option("--from <time>", "the timeline begins here, such as 1.5ms", duration)
    .option("--to <time>", "the timeline ends here", duration)
    .option("--only <kernel>", "the timeline has only the kernels with this in their names")
    .hook("preAction", () => {
      const { from = 0, to = Infinity } = command.opts<PartOptions>();
      if (to <= from) command.error("error: --to must come after --from.");
    });

export const filterOf = ({ from, to, only }: PartOptions): TraceFilter | undefined =>
  (from ?? to ?? only) === undefined ? undefined : { fromUs: from, toUs: to, kernel: only };
