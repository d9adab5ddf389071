/** `kenaz reduce`. */
import { writeFileSync } from "node:fs";
import { plural } from "../profiles/format.ts";
import { reduceProgram } from "../profiles/reduce/reduce.ts";
import { openStore } from "../profiles/store.ts";
import { inputOf } from "./commands/run-options.ts";
import { withControl } from "./control.ts";
import type { ProfileOptions } from "./profile.ts";

export type ReduceOptions = Pick<ProfileOptions, "backend" | "entry" | "input" | "values" | "random"> & {
  readonly between?: string;
  readonly o?: string;
};

export async function reduce(path: string, options: ReduceOptions): Promise<void> {
  const request = { path, entry: options.entry, backend: options.backend, input: inputOf(options) };
  const between = options.between?.match(/[^\s,]+/g) ?? [];
  const { text, fault, trials } = await withControl((control) => reduceProgram(request, between, openStore, control));
  if (options.o) writeFileSync(options.o, text);
  else process.stdout.write(text);
  console.error(`After ${plural(trials, "trial")}, it is still so that ${fault}.`);
}
