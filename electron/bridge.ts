/** All that the window can ask of the main process, and all that it is told. Both sides derive from these types. */
import type { Backend, EntryPoint } from "../compiler/program-map.ts";
import type { Diagnostic } from "../compiler/syntax/diagnostics.ts";
import type { Analysis } from "../profiles/analysis/shapes.ts";
import type { Format } from "../profiles/exchange/formats.ts";
import type { TrustQuestion } from "../profiles/failure.ts";
import type { RunFilter } from "../profiles/history/search.ts";
import type { Outline } from "../profiles/languages/shapes.ts";
import type { OfferedInput, Progress, Run, RunOutcome, RunRequest, RunSummary } from "../profiles/run.ts";
import type { CompareRequests } from "./compare-requests.ts";
import type { EditingCommand, EditingNotification, EditingRequests } from "./editing/shapes.ts";
import type { ExploreRequests } from "./explore-requests.ts";
import type { InspectRequests } from "./inspect-requests.ts";
import type { LaunchRequests } from "./launch-requests.ts";
import type { StoredRequests } from "./stored-requests.ts";
import type { TargetRequests } from "./target-requests.ts";
import type { TimelineRequests } from "./timeline-requests.ts";

export interface OfferedEntry extends EntryPoint {
  readonly inputs: readonly OfferedInput[];
}

export interface CheckResult {
  readonly diagnostics: readonly Diagnostic[];
  readonly entries: readonly OfferedEntry[];
  /** The file itself and all that it imports, except the prelude. */
  readonly files: readonly string[];
  /** Set if it is not Futhark. It then has no entries, and its compiler's diagnostics are asked for apart. */
  readonly outline?: Outline;
}

export interface DeviceChoice {
  readonly backend: Backend;
  readonly id: string;
  readonly name: string;
  /** Absent on this machine. */
  readonly target?: string;
}

export interface RunDetails {
  readonly run: Run;
  readonly analysis: Analysis;
  /** The text of each source file as it was compiled, by path. */
  readonly texts: Readonly<Record<string, string>>;
  /** The run that this one is best compared with. */
  readonly previous: RunSummary | undefined;
}

/** A request that shows a dialog gives `undefined` or `false` if the user backs out. */
export interface Requests
  extends
    EditingRequests,
    CompareRequests,
    TimelineRequests,
    StoredRequests,
    InspectRequests,
    ExploreRequests,
    LaunchRequests,
    TargetRequests {
  chooseInputFile(): string | undefined;

  /** Gives `undefined` if a text changed meanwhile. */
  check(path: string): CheckResult | undefined;
  /** Best first. A back end with no device comes last, so that a run on it can say what is missing. */
  devices(): readonly DeviceChoice[];
  record(request: Omit<RunRequest, "unsaved">): RunOutcome;
  cancel(): void;

  /** Newest first. */
  runs(filter: RunFilter): readonly RunSummary[];
  details(id: number): RunDetails;
}

export type Panel =
  | "launch"
  | "kernels"
  | "advice"
  | "timeline"
  | "memory"
  | "compare"
  | "matrix"
  | "history"
  | "tune"
  | "check"
  | "compiler"
  | "values"
  | "debug"
  | "tests"
  | "output"
  | "problems";

export type CatalogueCommand =
  | "edit-run"
  | "pin-run"
  | "delete-run"
  | "import-runs"
  | "import-named-runs"
  | "export-comparison"
  | `export-${Format}`;

export type InspectCommand = "run-with-counters" | "check" | "trace" | "open-code";

export type DebugCommand =
  "debug" | "step-over" | "step-into" | "step-out" | "step-back" | "stop-debugging" | "toggle-breakpoint";

export type Command =
  DebugCommand | "capture" | EditingCommand | "run" | "cancel" | InspectCommand | CatalogueCommand | `show-${Panel}`;

export type Notification =
  | EditingNotification
  | { readonly kind: "command"; readonly command: Command }
  | { readonly kind: "open"; readonly path: string }
  | { readonly kind: "notice"; readonly text: string }
  | { readonly kind: "progress"; readonly progress: Progress };

/** A failure travels as a value, because Electron would wrap a thrown error's message in words of its own. */
export type Reply<Value = unknown> =
  { readonly value: Value } | { readonly error: string; readonly question?: TrustQuestion };

/** What the preload script gives the page, as `window.kenaz`. */
export interface Bridge {
  request<Name extends keyof Requests>(
    name: Name,
    args: Parameters<Requests[Name]>,
  ): Promise<Reply<ReturnType<Requests[Name]>>>;
  readonly listen: (listener: (notification: Notification) => void) => void;
}
