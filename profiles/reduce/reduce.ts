/** Shrinks a program on which compilers or back ends disagree, or one crashes, for as long as that stays so. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "../../compiler/driver/scratch.ts";
import { checkFile } from "../../compiler/driver/sources.ts";
import { backends, type EntryPoint } from "../../compiler/program-map.ts";
import { isError } from "../../compiler/syntax/diagnostics.ts";
import { chooseTarget } from "../devices.ts";
import { RunError } from "../failure.ts";
import { formatCount } from "../format.ts";
import type { RunRequest } from "../run.ts";
import type { Store } from "../store.ts";
import { checkSubject, prepareInput, type Subject } from "../subject.ts";
import { findToolchain } from "../toolchains/registry.ts";
import type { Control } from "../trial.ts";
import { cutsOf } from "./candidates.ts";
import { type Fault, faultOf, type Side, type Trial } from "./witness.ts";

export interface Reduction {
  /** Of the main file. What it imports is left as it is. */
  readonly text: string;
  readonly fault: string;
  readonly trials: number;
  /** False if it was cancelled, and could be smaller still. */
  readonly isFinished: boolean;
}

const firstPatienceMs = 120_000;

/** `name` is a back end or `interpreter`, a toolchain, or `TOOLCHAIN:BACKEND`. */
function sideNamed(name: string, usual: Side["backend"], store: () => Store): Side {
  const parts = name.split(":");
  const backend = [...backends, "interpreter" as const].find((it) => it === parts.at(-1));
  const toolchain = (backend ? parts.slice(0, -1) : parts).join(":");
  return { name, command: toolchain ? findToolchain(store(), toolchain).command : "kenaz", backend: backend ?? usual };
}

/** With fewer than two `between`, the interpreter is one side, and the request's back end the other. */
export function reduceProgram(
  request: RunRequest,
  between: readonly string[],
  store: () => Store,
  control: Control,
): Promise<Reduction> {
  return withScratchFolder(async (scratch) => {
    const { signal, onProgress } = control;
    if (request.target)
      throw new RunError("input", "A program is reduced only on this machine. Choose one of its devices.");
    const subject = checkSubject(request);
    const { backend } = await chooseTarget(request);
    const names = between.length > 1 ? between : ["interpreter", between.at(0) ?? backend];
    onProgress?.({ stage: "preparing", message: `Trying ${names.join(" and ")}` });
    const { file } = await prepareInput(subject, request.input, join(scratch, "input"), signal);
    const sides = names.map((name) => sideNamed(name, backend, store));
    const trial = {
      sides,
      entry: subject.entry.name,
      input: readFileSync(file),
      scratch,
      patienceMs: firstPatienceMs,
      signal,
    };
    const started = performance.now();
    const fault = await faultOf(subject.sources, trial);
    if (!fault) throw new RunError("input", `There is nothing to reduce: ${names.join(" and ")} agree on this input.`);
    return shrink(subject, fault, { ...trial, patienceMs: 2000 + 5 * Math.ceil(performance.now() - started) }, control);
  });
}

const parametersOf = ({ parameters }: EntryPoint) =>
  parameters.map(({ element, shape }) => `${element} ${shape.length}`).join();

async function shrink(
  { path, sources, entry }: Subject,
  fault: Fault,
  trial: Trial,
  { signal, onProgress }: Control,
): Promise<Reduction> {
  const texts = Object.fromEntries(sources.map((source) => [source.path, source.text]));
  const tried = new Set<string>();
  let [{ text }, trials] = [sources[0], 0];

  async function adopts(candidate: string): Promise<boolean> {
    if (tried.has(candidate)) return false;
    tried.add(candidate);
    const checked = checkFile(path, { ...texts, [path]: candidate });
    const same = checked.entryPoints.find(({ name }) => name === entry.name);
    if (checked.diagnostics.some(isError) || !same || parametersOf(same) !== parametersOf(entry)) return false;
    onProgress?.({
      stage: "preparing",
      message: `Reducing: ${formatCount(text.length)} characters, after ${formatCount(trials++)} trials`,
    });
    const found = await faultOf(checked.sources, trial);
    if (found?.signature !== fault.signature) return false;
    [text, fault] = [candidate, found];
    return true;
  }

  try {
    text = text.replace(/^\uFEFF/, "").replace(/\r\n/g, "\n");
    await adopts(text.replace(/^\s*--.*\n|[ \t]+-- .*/gm, ""));
    // After a cut it goes on with those that gain no more, as the larger ones have just failed.
    for (let mostGain = Infinity, hasShrunk = false; ;) {
      const before = text;
      for (const { start, end, text: put } of cutsOf(before)) {
        const gain = end - start - put.length;
        if (gain > mostGain || !(await adopts(before.slice(0, start) + put + before.slice(end)))) continue;
        mostGain = gain;
        break;
      }
      if (text !== before) hasShrunk = true;
      else if (hasShrunk) [mostGain, hasShrunk] = [Infinity, false];
      else break;
    }
    await adopts(
      `${text
        .replace(/[ \t]+$/gm, "")
        .replace(/\n{2,}/g, "\n")
        .trim()}\n`,
    );
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
  return { text, fault: fault.description, trials, isFinished: !signal?.aborted };
}
