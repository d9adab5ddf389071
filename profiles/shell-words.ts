/** Parts what a user typed into words, as a shell would, but with no expansions. */
import { split } from "shlex";
import { RunError } from "./failure.ts";

export function wordsOf(text: string, what = "the command"): string[] {
  try {
    return split(text);
  } catch {
    throw new RunError("input", `Cannot read ${what}: a quotation mark is not closed, or it ends with a backslash.`);
  }
}

/** `NAME=VALUE` as its two parts. */
export const splitAssignment = (word: string) => word.split(/=(.*)/s, 2) as [name: string, value: string];
