/** What passes between the main process and the engine's threads. */
import type { Progress } from "../../profiles/run.ts";
import type { Reply } from "../bridge.ts";
import type { Jobs } from "./jobs.ts";

/** One for each kind of work, so that a long compilation delays neither live errors nor the list of runs. */
export type ThreadName = "checker" | "recorder" | "reader" | "tester" | "converter" | "explainer" | "viewer";

export type Order = { readonly id: number; readonly thread: ThreadName } & (
  { readonly kind: "start"; readonly job: keyof Jobs; readonly args: readonly unknown[] } | { readonly kind: "abort" }
);

/** A thread tells its process that a job has heard of its abort, and may now be storing what it had recorded. */
export interface Receipt {
  readonly id: number;
  readonly kind: "heard";
}

/** What the user must hear of, whichever job met it. */
export interface Notice {
  readonly kind: "notice";
  readonly text: string;
}

export type Report = { readonly id: number } & (
  { readonly kind: "progress"; readonly progress: Progress } | { readonly kind: "reply"; readonly reply: Reply }
);
