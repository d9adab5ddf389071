/** Ends work that takes too long. */
import { runInNewContext } from "node:vm";
import { BuildError } from "../build-error.ts";

/** The work must be synchronous. */
export function withinTime<Result>(seconds: number | undefined, work: () => Result): Result {
  try {
    return seconds ? (runInNewContext("work()", { work }, { timeout: 1000 * seconds }) as Result) : work();
  } catch (error) {
    const isLate = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw isLate ? tooSlow(seconds) : error;
  }
}

export const tooSlow = (seconds?: number) => new BuildError(`it took more than ${seconds} s`);
