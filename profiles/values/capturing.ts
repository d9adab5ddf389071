/** Runs a program once, to keep its arguments, its results and chosen bindings as files. Nothing is timed or stored. */
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import type { Remark } from "../../compiler/program-map.ts";
import { cachedBuild } from "../build-cache.ts";
import { chooseTarget } from "../devices.ts";
import { explainExit } from "../exit.ts";
import { cancellation, expectedFailure, RunError } from "../failure.ts";
import type { Built } from "../languages/written.ts";
import type { RunRequest } from "../run.ts";
import { backendFor, loadSubject, prepareInput } from "../subject.ts";
import { withMachine, type Machine } from "../targets/machine.ts";
import type { BuildRequest } from "../toolchains/build.ts";
import { builtIn } from "../toolchains/registry.ts";
import type { Control } from "../trial.ts";
import { NpyFile } from "./npy.ts";
import type { StoredArray, ValueSet } from "./shapes.ts";

export const describeArray = (path: string): Promise<StoredArray> =>
  NpyFile.with(path, ({ element, shape }) => ({ name: basename(path, ".npy"), path, element, shape }));

const mostListed = 2000;

async function buildToCapture(
  request: BuildRequest,
  captures: readonly string[],
): Promise<Pick<Built, "once" | "explain"> & { readonly remarks?: readonly Remark[] }> {
  const { subject, target, scratch, signal } = request;
  if (subject.written?.isWhole)
    throw new RunError(
      "input",
      "A program with its own main keeps its values to itself. Have it write a .npy file, and open that.",
    );
  if (subject.written) return subject.written.build(builtIn, request);
  const { backend, selector, machine } = target;
  const { executable, map } = await cachedBuild(subject.sources, backend, scratch, signal, { captures, machine });
  const args = ["-n", "-e", subject.entry.name, ...(selector ? ["-d", selector] : [])];
  return { once: () => ({ program: executable, args }), remarks: map.remarks };
}

/** `folder` is empty, and gets the files. */
export function captureValues(
  request: RunRequest,
  captures: readonly string[],
  folder: string,
  { signal, onProgress }: Control,
): Promise<ValueSet> {
  async function capture(machine: Machine, scratch: string): Promise<ValueSet> {
    onProgress?.({ stage: "compiling", message: "Compiling" });
    const subject = await loadSubject(request);
    const target = await chooseTarget({ ...request, backend: backendFor(subject, request) }, machine);
    const { once, explain, remarks = [] } = await buildToCapture({ subject, target, scratch, signal }, captures);
    onProgress?.({ stage: "preparing", message: "Capturing values" });
    const input = await prepareInput(subject, request.input, join(scratch, "input"), signal);
    const { program: executable, args: own, env, files } = once(input);
    const areResultsPlain = subject.entry.results.every(({ element }) => element);
    const args = [...own, "--dump-dir", folder, "--dump-arguments", ...(areResultsPlain ? ["--dump-results"] : [])];
    const exit = await machine.launch({
      executable,
      args,
      env,
      stdin: { file: input.file },
      ...files,
      writes: [folder],
      signal,
    });
    const failure = exit.cancelled ? cancellation : exit.status === 0 ? undefined : explainExit(exit, true).failure;
    const rank = (name: string) => Number(!name.startsWith("argument.")) + Number(name.startsWith("result."));
    const names = readdirSync(folder).sort((a, b) => rank(a) - rank(b) || a.localeCompare(b, "en", { numeric: true }));
    const arrays: StoredArray[] = [];
    // A file may be incomplete, if the program was stopped.
    for (const name of names.slice(0, mostListed))
      await describeArray(join(folder, name)).then(
        (it) => arrays.push(it),
        () => 0,
      );
    const notes = remarks.filter(({ message }) => message.includes("captured"));
    return {
      label: `${basename(subject.path)} on ${target.backend}, ${input.facts.inputLabel}`,
      arrays,
      notes: [
        ...notes.map(({ source, message }) => `Line ${source.line} is ${message}.`),
        ...(names.length > mostListed ? [`Only the first ${mostListed} of ${names.length} values are listed.`] : []),
      ],
      failure: failure && (explain?.(failure) ?? failure),
    };
  }
  return withMachine(request.target, { signal, onProgress }, (machine) =>
    withScratchFolder((scratch) => capture(machine, scratch)),
  ).catch((error: unknown) => ({
    label: basename(request.path),
    arrays: [],
    notes: [],
    failure: expectedFailure(error, signal),
  }));
}
