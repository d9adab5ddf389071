/** What a run measures, whichever compiler builds it: a checked program's entry point, and an input. */
import { basename, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { checkFile, type SourceText } from "../compiler/driver/sources.ts";
import type { EntryPoint } from "../compiler/program-map.ts";
import { requireNoErrors } from "../compiler/syntax/diagnostics.ts";
import { RunError } from "./failure.ts";
import { hashFile, inputFile } from "./input-file.ts";
import { describeInput, offeredInputs } from "./inputs.ts";
import { isWritten, languageNames, languageOf } from "./language-text.ts";
import type { Written } from "./languages/written.ts";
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
  /** Set if it is not Futhark. */
  readonly written?: Written;
}

export type SubjectRequest = Pick<
  RunRequest,
  "path" | "unsaved" | "entry" | "kernels" | "isUntuned" | "passes" | "settings"
>;

/** In any language. */
export const loadSubject = async (request: SubjectRequest): Promise<Subject> =>
  isWritten(request.path) ? (await import("./languages/written.ts")).writtenSubject(request) : checkSubject(request);

/** The back end that is asked for, or else the only one that the program runs on. */
export const backendFor = ({ written }: Subject, { backend }: Pick<RunRequest, "backend">): RunRequest["backend"] =>
  backend ?? (written?.backends.length === 1 ? written.backends[0] : undefined);

/** For what only Futhark can do. */
export function checkSubject(request: SubjectRequest): Subject {
  const path = resolve(request.path);
  const language = languageOf(path) ?? "futhark";
  if (language !== "futhark")
    throw new RunError("input", `This needs a Futhark program, and ${basename(path)} is ${languageNames[language]}.`);
  if (Object.keys(request.settings ?? {}).length > 0)
    throw new RunError("input", "A Futhark program has no launch form, and so no settings to change or sweep.");
  const started = performance.now();
  const { diagnostics, entryPoints, sources } = checkFile(path, request.unsaved);
  requireNoErrors(diagnostics);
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
  /** Of that file's bytes, if known. The run's own may stand for more, such as a kernel's scalars. */
  readonly fileHash?: string;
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
  wanted: Input | undefined,
  scratchPath: string,
  signal?: AbortSignal,
): Promise<PreparedInput> {
  if (subject.written) return subject.written.prepareInput(wanted, scratchPath, signal);
  const given = wanted ?? firstOffer(subject);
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
  return { file: path, fileHash: hash, facts: { input, inputLabel, inputHash: hash, inputBytes: bytes } };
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
