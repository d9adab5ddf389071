/** Makes a run of any OpenCL or CUDA program. */
import { join } from "shlex";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { EventKind, type CodeDump } from "../../native/events.ts";
import { watchingGpus } from "../analysis/conditions.ts";
import { storeRun } from "../capture.ts";
import { tracedCode } from "../code/dumps.ts";
import { Collector } from "../collector.ts";
import { endingWith } from "../exit.ts";
import { cancellation, expectedFailure, RunError } from "../failure.ts";
import { hashOf } from "../parts.ts";
import type { RunOutcome } from "../run.ts";
import type { Recording, Store } from "../store.ts";
import { thisMachine, withMachine } from "../targets/machine.ts";
import type { Control } from "../trial.ts";
import { describeEnding, type CommandControl, type Ending } from "./command.ts";
import { readCounters } from "./counters.ts";
import { problemsOf } from "./libraries.ts";
import type { MergedBatch } from "./merge.ts";
import type { TraceRequest } from "./request.ts";
import { traceProcess, type Placed, type TracedProcess } from "./traced-process.ts";

export interface TraceControl extends CommandControl, Control, Placed {
  /** Told how the program ended, whether or not there is a run to make of it. */
  readonly onEnding?: (ending: Ending) => void;
}

export async function recordTrace(
  request: TraceRequest,
  control: TraceControl & { store: Store },
): Promise<RunOutcome> {
  try {
    return storeRun(
      control.store,
      await withMachine(request.target, control, (machine) => traceProgram(request, { ...control, machine })),
    );
  } catch (error) {
    return { ok: false, failure: expectedFailure(error, control.signal) };
  }
}

/** Rejects with a `RunError` if the program cannot start or uses no device. */
export function traceProgram(request: TraceRequest, control: TraceControl = {}): Promise<Recording> {
  const { signal, onProgress, onEnding, machine = thisMachine } = control;
  return withScratchFolder(async (scratch) => {
    const startedAt = new Date().toISOString();
    onProgress?.({ stage: "tracing", message: "Tracing" });
    const trace = () => traceProcess(request, scratch, control);
    const [traced, conditionsOn] = machine.target ? [await trace()] : await watchingGpus(trace);
    onEnding?.(traced);
    onProgress?.({ stage: "storing", message: "Reading the trace" });
    const { run, ...parts } = collect(request, traced, signal?.aborted === true || traced.signal === "SIGINT");
    const conditions = conditionsOn?.(run.device);
    const counters = request.counters && !run.failure && (await readCounters(run, request, scratch, control));
    return {
      ...parts,
      run: { ...machine.sign(run), startedAt, ...(conditions && { conditions }), ...(counters && { counters }) },
    };
  });
}

const isOperation = (kind: number) =>
  kind === EventKind.launch || (kind >= EventKind.copyToDevice && kind <= EventKind.fill);

/** From the start of the device's first operation to the end of its last. */
class WorkingTime {
  #from = Infinity;
  #to = -Infinity;

  add({ count, kind, start, end }: MergedBatch): void {
    for (let row = 0; row < count; row++) {
      if (!isOperation(kind[row])) continue;
      this.#from = Math.min(this.#from, start[row]);
      this.#to = Math.max(this.#to, end[row]);
    }
  }

  get us(): number | undefined {
    return this.#from <= this.#to ? (this.#to - this.#from) / 1000 : undefined;
  }
}

function collect(request: TraceRequest, traced: TracedProcess, isCancelled: boolean): Recording {
  const { program, args, inputFile, measurement = "timeline", filter } = request;
  const { libraries, library, path, cwd, lostLink } = traced;
  const known = libraries.map(({ map }) => map);
  const collector = new Collector({ whole: measurement, filter, map: library?.map, known });
  const working = new WorkingTime();
  const dumps: CodeDump[] = [];
  const problems = new Set(traced.isCut ? ["The trace filled the room for it, so its end is missing."] : []);
  for (const problem of problemsOf(libraries, library)) problems.add(problem);
  for (const batch of traced.batches) {
    collector.add(batch);
    working.add(batch);
    for (const dump of batch.dumps ?? []) dumps.push(dump);
    for (const { problem } of batch.notes ?? []) if (problem) problems.add(problem);
  }
  const [ending, output] = [lostLink ?? describeEnding(traced), traced.output];
  if (working.us === undefined && !lostLink) {
    const reasons = problems.size > 0 ? problems : [`${program} gave no work to an OpenCL or CUDA device.`];
    throw new RunError("device", `${[...reasons, ending ?? []].flat().join(" ")}\n${ending ? output : ""}`.trim());
  }

  const fault = ending ? ({ kind: lostLink ? "disconnected" : "crash", message: ending } as const) : undefined;
  const failure = isCancelled ? cancellation : fault;
  const inputLabel = [join(args), inputFile ? `< ${join([inputFile])}` : ""].join(" ").trim();
  const recording = collector.recording({
    origin: "traced",
    path,
    command: [program, ...args],
    inputLabel,
    inputHash: hashOf(inputLabel),
    samplesUs: working.us === undefined ? [] : [working.us],
    ...endingWith(failure),
    traced: { cwd, ...(inputFile && { inputFile }), output, problems: [...problems] },
  });
  const { run } = recording;
  const overheads = { ...run.overheads, startUpUs: traced.startUpUs };
  const sources = [
    ...new Map(libraries.flatMap((each) => each.sources).map((source) => [source.path, source])).values(),
  ];
  return { ...recording, sources, run: { ...run, overheads }, code: tracedCode(run, dumps) };
}
