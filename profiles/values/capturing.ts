/** Runs a program once, to keep its arguments, its results and chosen bindings as files. Nothing is timed or stored. */
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { withScratchFolder } from "../../compiler/driver/c-compiler.ts";
import { cachedBuild } from "../build-cache.ts";
import { chooseTarget } from "../devices.ts";
import { explainExit } from "../exit.ts";
import { cancellation, failureOf } from "../failure.ts";
import type { RunRequest } from "../run.ts";
import { checkSubject, prepareInput } from "../subject.ts";
import { withMachine, type Machine } from "../targets/machine.ts";
import type { Control } from "../trial.ts";
import { NpyFile } from "./npy.ts";
import type { StoredArray, ValueSet } from "./shapes.ts";

export const describeArray = (path: string): Promise<StoredArray> =>
  NpyFile.with(path, ({ element, shape }) => ({ name: basename(path, ".npy"), path, element, shape }));

const mostListed = 2000;

/** `folder` is empty, and gets the files. */
export function captureValues(
  request: RunRequest,
  captures: readonly string[],
  folder: string,
  { signal, onProgress }: Control,
): Promise<ValueSet> {
  async function capture(machine: Machine, scratch: string): Promise<ValueSet> {
    onProgress?.({ stage: "compiling", message: "Compiling" });
    const [subject, { backend, selector }] = [checkSubject(request), await chooseTarget(request, machine)];
    const { executable, map } = await cachedBuild(subject.sources, backend, scratch, signal, { captures, machine });
    onProgress?.({ stage: "preparing", message: "Capturing values" });
    const { file, facts } = await prepareInput(subject, request.input, join(scratch, "input"), signal);
    const areResultsPlain = subject.entry.results.every(({ element }) => element);
    const args = [
      ...["-n", "-e", subject.entry.name, ...(selector ? ["-d", selector] : [])],
      ...["--dump-dir", folder, "--dump-arguments", ...(areResultsPlain ? ["--dump-results"] : [])],
    ];
    const exit = await machine.launch({ executable, args, stdin: { file }, writes: [folder], signal });
    const rank = (name: string) => Number(!name.startsWith("argument.")) + Number(name.startsWith("result."));
    const names = readdirSync(folder).sort((a, b) => rank(a) - rank(b) || a.localeCompare(b, "en", { numeric: true }));
    const arrays: StoredArray[] = [];
    // A file may be incomplete, if the program was stopped.
    for (const name of names.slice(0, mostListed))
      await describeArray(join(folder, name)).then(
        (it) => arrays.push(it),
        () => 0,
      );
    const notes = map.remarks.filter(({ message }) => message.includes("captured"));
    return {
      label: `${basename(subject.path)} on ${backend}, ${facts.inputLabel}`,
      arrays,
      notes: [
        ...notes.map(({ source, message }) => `Line ${source.line} is ${message}.`),
        ...(names.length > mostListed ? [`Only the first ${mostListed} of ${names.length} values are listed.`] : []),
      ],
      failure: exit.cancelled ? cancellation : exit.status === 0 ? undefined : explainExit(exit, true).failure,
    };
  }
  return withMachine(request.target, { signal, onProgress }, (machine) =>
    withScratchFolder((scratch) => capture(machine, scratch)),
  ).catch((error: unknown) => {
    const failure = signal?.aborted ? cancellation : failureOf(error);
    if (!failure) throw error;
    return { label: basename(request.path), arrays: [], notes: [], failure };
  });
}
