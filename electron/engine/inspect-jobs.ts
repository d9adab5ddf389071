/** The engine's side of the code panes, tracing and checking. */
import { checkProgram, type CheckRequest } from "../../profiles/checks/check.ts";
import { codeOfFile, codeOfRun } from "../../profiles/code/code-set.ts";
import { editableCode, editedRequest } from "../../profiles/code/edits.ts";
import type { Pane, PaneChoice } from "../../profiles/code/listing.ts";
import { listingOf, offeredPanes } from "../../profiles/code/panes.ts";
import { findRun } from "../../profiles/history/references.ts";
import { recordRun } from "../../profiles/record.ts";
import type { Store } from "../../profiles/store.ts";
import type { TraceRequest } from "../../profiles/trace/request.ts";
import { recordTrace } from "../../profiles/trace/trace.ts";
import type { Control } from "../../profiles/trial.ts";

/** A run's number, or a dumped file's path. */
export type CodeSubject = number | string;

export function inspectJobs(store: () => Store, control: Control) {
  const runOf = (id: number) => findRun(store(), id);
  const codeOf = (subject: CodeSubject) =>
    typeof subject === "string" ? codeOfFile(subject) : codeOfRun(store(), runOf(subject));
  return {
    panes: (subject: CodeSubject) => offeredPanes(codeOf(subject)),
    listing: (subject: CodeSubject, choice: PaneChoice) => listingOf(codeOf(subject), choice),
    editableCode: (id: number, pane: Pane) => editableCode(store(), runOf(id), pane),
    recordEdited: (id: number, kernels: string) =>
      recordRun(editedRequest(store(), runOf(id), kernels), { store: store(), ...control }),
    trace: (request: TraceRequest) => recordTrace(request, { store: store(), ...control }),
    sanitize: (request: CheckRequest) => checkProgram(request, control),
  };
}
