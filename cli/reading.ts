/** Bad input, as the commands report it. */
import { RunError } from "../profiles/failure.ts";

/** Turns a complaint about text or data into a message on where it is from. */
export function reading<Result>(name: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof SyntaxError
      ? new RunError("input", `${name}: ${error.message.replace(/\.?$/, ".")}`)
      : error;
  }
}
