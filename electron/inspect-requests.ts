/** The requests for code panes, for tracing any program, and for checking one. */
import { homedir } from "node:os";
import { dialog, type BrowserWindow } from "electron";
import * as z from "zod";
import { backends, type Backend } from "../compiler/program-map.ts";
import type { CheckOutcome } from "../profiles/checks/report.ts";
import { panes, type Listing, type OfferedPane, type Pane, type PaneChoice } from "../profiles/code/listing.ts";
import { runRequestSchema, traceFilterSchema } from "../profiles/request.ts";
import type { RunOutcome, RunRequest, TraceFilter } from "../profiles/run.ts";
import { readCommandLine } from "../profiles/trace/command-line.ts";
import type { TraceRequest } from "../profiles/trace/request.ts";
import type { CodeSubject } from "./engine/inspect-jobs.ts";
import type { HandlersOf, SchemasOf, Services } from "./requests.ts";

/** What the user fills in to trace or check a program. An empty folder is their home. */
export interface TraceForm {
  readonly commandLine: string;
  readonly folder: string;
  readonly target?: string;
  /** Whether, on a remote target, the program and the folder are this machine's. */
  readonly isSent?: boolean;
  readonly isSynchronous: boolean;
  readonly counters: boolean;
  readonly filter?: TraceFilter;
}

export interface InspectRequests {
  panes(subject: CodeSubject): readonly OfferedPane[];
  listing(subject: CodeSubject, choice: PaneChoice): Listing;
  /** Only a file that was chosen here can be a subject. */
  chooseCodeFile(): string | undefined;
  editableCode(run: number, pane: Pane): string;
  recordEdited(run: number, kernels: string): RunOutcome;
  chooseExecutable(): string | undefined;
  trace(form: TraceForm): RunOutcome;
  sanitize(request: Omit<RunRequest, "unsaved">): CheckOutcome;
  sanitizeCommand(form: TraceForm, backend: Backend): CheckOutcome;
}

const run = z.int().positive();
const subject = z.union([run, z.string()]);
const form = z.object({
  commandLine: z.string(),
  folder: z.string(),
  target: z.string().optional(),
  isSent: z.boolean().optional(),
  isSynchronous: z.boolean(),
  counters: z.boolean(),
  filter: traceFilterSchema.optional(),
});

export const inspectSchemas: SchemasOf<InspectRequests> = {
  panes: z.tuple([subject]),
  listing: z.tuple([subject, z.object({ pane: z.enum(panes), card: z.string().optional() })]),
  chooseCodeFile: z.tuple([]),
  editableCode: z.tuple([run, z.enum(panes)]),
  recordEdited: z.tuple([run, z.string()]),
  chooseExecutable: z.tuple([]),
  trace: z.tuple([form]),
  sanitize: z.tuple([runRequestSchema]),
  sanitizeCommand: z.tuple([form, z.enum(backends)]),
};

export function inspectHandlers(
  window: BrowserWindow,
  { engine, recorder, workspace }: Services,
): HandlersOf<InspectRequests> {
  const chosenFiles = new Set<string | undefined>();
  function permitted(wanted: CodeSubject): CodeSubject {
    if (typeof wanted === "string" && !chosenFiles.has(wanted)) throw new Error("The request was refused.");
    return wanted;
  }
  const choose = async (title: string) => (await dialog.showOpenDialog(window, { title })).filePaths.find(Boolean);

  const commandOf = ({ commandLine, folder }: TraceForm) => readCommandLine(commandLine, folder.trim() || homedir());
  function tracedCommandOf(form: TraceForm): TraceRequest {
    const { target, isSent, commandLine, folder } = form;
    if (target === undefined) return commandOf(form);
    if (!isSent) return { target, ...readCommandLine(commandLine, folder.trim() || "~", "~") };
    const { cwd, ...command } = commandOf(form);
    return { target, ...command, sendsFrom: cwd };
  }

  return {
    panes: (wanted) => engine.run("panes", [permitted(wanted)]),
    listing: (wanted, choice) => engine.run("listing", [permitted(wanted), choice]),
    async chooseCodeFile() {
      const path = await choose("Open dumped code");
      chosenFiles.add(path);
      return path;
    },
    ...engine.forward("editableCode"),
    recordEdited: (...args) => recorder.run("recordEdited", args),
    chooseExecutable: () => choose("Choose a program to trace"),
    trace(given) {
      const measurement = given.isSynchronous ? "synchronous" : "timeline";
      const { counters, filter } = given;
      return recorder.run("trace", [{ ...tracedCommandOf(given), measurement, counters, filter }]);
    },
    sanitize: (request) => recorder.run("sanitize", [{ ...request, unsaved: workspace.texts }]),
    sanitizeCommand: (given, backend) => recorder.run("sanitize", [{ ...commandOf(given), backend }]),
  };
}
