/** What a run measures, whichever compiler builds it: a checked program's entry point, and an input. */
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { checkFile, type SourceText } from "../compiler/driver/sources.ts";
import type { EntryPoint } from "../compiler/program-map.ts";
import { isError, ProgramError } from "../compiler/syntax/diagnostics.ts";
import { RunError } from "./failure.ts";
import { hashFile, inputFile } from "./input-file.ts";
import { describeInput, offeredInputs } from "./inputs.ts";
import type { Input, OfferedInput, Run, RunRequest } from "./run.ts";
import { tuningFileOf } from "./tuning/tuning-file.ts";

export interface Subject {
  readonly path: string;
  /** The main file first. */
  readonly sources: readonly SourceText[];
  readonly entry: EntryPoint;
  readonly offers: readonly OfferedInput[];
  readonly checkUs: number;
  /** Kernel source or PTX, in place of what a compiler makes. */
  readonly kernels?: string;
  readonly passes?: RunRequest["passes"];
  /** It need not exist. */
  readonly tuningFile?: string;
}

export function checkSubject(
  request: Pick<RunRequest, "path" | "unsaved" | "entry" | "kernels" | "isUntuned" | "passes">,
): Subject {
  const path = resolve(request.path);
  const started = performance.now();
  const { diagnostics, entryPoints, sources } = checkFile(path, request.unsaved);
  if (diagnostics.some(isError)) throw new ProgramError(diagnostics.filter(isError));
  const checkUs = 1000 * (performance.now() - started);
  const entry = chooseEntry(entryPoints, request.entry);
  return {
    path,
    sources,
    entry,
    offers: offeredInputs(path, sources[0].text, entry),
    checkUs,
    kernels: request.kernels,
    passes: request.passes,
    tuningFile: request.isUntuned ? undefined : tuningFileOf(path),
  };
}

export interface PreparedInput {
  /** For the executable's standard input. */
  readonly file: string;
  readonly facts: Pick<Run, "input" | "inputLabel" | "inputHash" | "inputBytes">;
}

export const labelOf = ({ offers }: Subject, input: Input): string =>
  offers.find((offer) => isDeepStrictEqual(offer.input, input))?.label ?? describeInput(input);

export function firstOffer({ offers, entry }: Subject): Input {
  if (offers.length > 0) return offers[0].input;
  const { type } = entry.parameters.find(({ element }) => !element)!;
  const reason = `The type ${type} has no form in Futhark's data format, so "${entry.name}" has no input to start from.`;
  throw new RunError("input", `${reason} Give it a script that calls a function to make one.`, entry.source);
}

/** Takes the first offer unless an input is given. */
export async function prepareInput(
  subject: Subject,
  given: Input = firstOffer(subject),
  scratchPath: string,
  signal?: AbortSignal,
): Promise<PreparedInput> {
  const input = given.kind === "file" ? { ...given, path: resolve(given.path) } : given;
  const inputLabel = labelOf(subject, input);
  if (input.kind === "script")
    await (await import("./script-input.ts")).writeScriptInput(subject, input.text, scratchPath, signal);
  const isTable = input.kind === "file" && /\.(npy|csv|tsv)$/i.test(input.path);
  if (isTable)
    await (await import("./values/foreign-input.ts")).convertInput(input.path, subject.entry, scratchPath, signal);
  const { path, hash, bytes } = await (input.kind === "script" || isTable
    ? hashFile(scratchPath, signal)
    : inputFile(input, scratchPath, signal));
  return { file: path, facts: { input, inputLabel, inputHash: hash, inputBytes: bytes } };
}

function chooseEntry(entryPoints: readonly EntryPoint[], wanted: string | undefined): EntryPoint {
  if (entryPoints.length === 0) {
    throw new RunError("program", "The program has no entry point. Define `main`, or write `entry` in place of `def`.");
  }
  const named = entryPoints.find(({ name }) => name === (wanted ?? "main"));
  if (!named && wanted !== undefined) {
    const names = entryPoints.map(({ name }) => name).join(", ");
    throw new RunError("input", `The program has no entry point named "${wanted}". It has: ${names}.`);
  }
  return named ?? entryPoints[0];
}
