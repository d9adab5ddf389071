/** Builds a program, searches its parameters over some inputs, and writes its tuning file. */
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import type { ProgramMap } from "../../compiler/program-map.ts";
import { cachedBuild } from "../build-cache.ts";
import { chooseTarget, type Target } from "../devices.ts";
import { explainExit } from "../exit.ts";
import { RunError } from "../failure.ts";
import { prepareInput, type Subject } from "../subject.ts";
import { withMachine, type Machine } from "../targets/machine.ts";
import { invoke } from "../toolchains/toolchain.ts";
import type { Control } from "../trial.ts";
import { datasetsOf } from "./datasets.ts";
import { isUsers, parametersOf } from "./parameters.ts";
import { Searcher, type Outcome } from "./search.ts";
import type { TuneRequest, Tuning } from "./shapes.ts";
import { only, readTuning, tuningFileOf, writeTuning } from "./tuning-file.ts";
import { Workload } from "./workload.ts";

interface Built {
  readonly executable: string;
  readonly deviceCache: string;
  readonly map?: ProgramMap;
}

const defaultTimeoutSeconds = 60;

async function build(
  request: TuneRequest,
  subject: Subject,
  { backend, machine }: Target,
  scratch: string,
  signal?: AbortSignal,
): Promise<Built> {
  const files = { executable: join(scratch, "program"), deviceCache: join(scratch, "device-cache") };
  if (request.executable && !existsSync(request.executable))
    throw new RunError("tool", `There is no program ${resolve(request.executable)}.`);
  if (request.executable) return { ...files, executable: resolve(request.executable) };
  if (!request.compiler) return cachedBuild(subject.sources, backend, scratch, signal, { machine });
  const compiler = { program: [request.compiler], variables: {}, flags: [] };
  await invoke(compiler, [backend, subject.path, "-o", files.executable], { signal }).finally(() =>
    signal?.throwIfAborted(),
  );
  return files;
}

/** Compiles on the calling thread, which needs a large stack. A search that fails or is cancelled writes nothing. */
export const tune = (request: TuneRequest, control: Control = {}): Promise<Tuning> =>
  withMachine(request.target, control, (machine) => tuneOn(machine, request, control));

function tuneOn(machine: Machine, request: TuneRequest, { signal, onProgress }: Control): Promise<Tuning> {
  return withScratchFolder(async (scratch) => {
    onProgress?.({ stage: "compiling", message: "Compiling" });
    const target = await chooseTarget(request, machine);
    const { backend, selector } = target;
    const datasets = datasetsOf(request, backend);
    const [{ subject }] = datasets;
    const file = tuningFileOf(subject.path, request.extension);
    const { executable, deviceCache, map } = await build(request, subject, target, scratch, signal);
    const listed = await machine.launch({ executable, args: ["--print-params"], signal });
    signal?.throwIfAborted();
    if (listed.status !== 0) throw explainExit(listed, false);
    const listing = Buffer.from(listed.stdout.bytes).toString();
    const usersOwn = parametersOf(listing, map, true)
      .filter(isUsers)
      .map(({ name }) => name);
    const saved = readTuning(file);
    const fixed = only(saved, (name) => usersOwn.includes(name) && saved[name] > 0);

    const measured: { entry: string; label: string; workload: Workload; outcome: Outcome }[] = [];
    for (const [at, { subject, input, label: given }] of datasets.entries()) {
      const folder = join(scratch, `${at}`);
      mkdirSync(folder);
      const prepared = await prepareInput(subject, input, join(folder, "input"), signal);
      const [entry, label] = [subject.entry.name, given ?? prepared.facts.inputLabel];
      onProgress?.({ stage: "preparing", message: `Timing the defaults on ${label}` });
      const { repetitions, timeoutSeconds = defaultTimeoutSeconds, executableOptions = [] } = request;
      const args = ["-e", entry, ...(selector ? ["-d", selector] : []), ...executableOptions];
      const timeoutMs = timeoutSeconds < 0 ? Infinity : 1000 * timeoutSeconds;
      const workload = new Workload({
        machine,
        executable,
        deviceCache,
        args,
        inputFile: prepared.file,
        scratch: folder,
        repetitions,
        timeoutMs,
        signal,
      });
      const outcome = await workload.runFirst(fixed).catch((error: unknown) => {
        if (!(error instanceof RunError)) throw error;
        throw new RunError(
          error.failure.kind,
          `Cannot tune "${entry}" on ${label}. ${error.message}`,
          error.failure.place,
        );
      });
      measured.push({ entry, label, workload, outcome });
    }

    const { settings, defaultsUs, tunedUs, ...found } = await new Searcher(
      parametersOf(listing, map, measured[0].workload.writesEvents).filter(
        (parameter) => !isUsers(parameter) && parameter.candidates.length > 0,
      ),
      (input, settings) => measured[input].workload.probe({ ...fixed, ...settings }),
      measured.map(({ outcome }) => outcome),
      (message, search) => onProgress?.({ stage: "timing", message, search }),
    ).run();

    // Lines for other entry points, or of the user's own, stay.
    const kept = only(readTuning(file), (name) => !found.parameters.some((searched) => searched.name === name));
    if (!request.isDryRun && found.parameters.length > 0) await writeTuning(file, { ...kept, ...settings });
    const inputs = measured.map(({ entry, label }, at) => ({
      entry,
      label,
      defaultUs: defaultsUs[at],
      tunedUs: tunedUs[at],
    }));
    const isWritten = !request.isDryRun && Object.keys(settings).length > 0;
    return { ...found, path: subject.path, backend, inputs, ...(isWritten && { file }) };
  });
}
