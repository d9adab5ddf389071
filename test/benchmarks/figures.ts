/** How a benchmark gives its times to `all.ts`. */
import { appendFileSync } from "node:fs";

/** What a wait may take, in milliseconds, where the reference has nothing to set it by. */
export const patience = {
  frame: 1000 / 60,
  /** An answer to a key or a click that seems immediate. */
  reaction: 100,
  /** A command, or a view of much data, that does not break a train of thought. */
  pause: 1000,
  /** Work that compiles and measures, or passes over millions of events. */
  job: 10_000,
};

export function record(feature, input, ms, allowedMs) {
  const file = process.env.KENAZ_FIGURES;
  if (file) appendFileSync(file, `${JSON.stringify({ feature, input, ms, allowedMs })}\n`);
}
