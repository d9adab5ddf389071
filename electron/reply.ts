/** Turns what a function returns or throws into data that can be sent to another process. */
import { UntrustedError } from "../profiles/failure.ts";
import type { Reply } from "./bridge.ts";

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export async function replyOf(work: () => unknown): Promise<Reply> {
  try {
    return { value: await work() };
  } catch (error) {
    return { error: messageOf(error), ...(error instanceof UntrustedError && { question: error.question }) };
  }
}
