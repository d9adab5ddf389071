/**
 * Kenaz's libraries within a traced program. Each leaves its program map in the trace's folder, and events of its own,
 * which know the source of copies and buffers as a driver cannot.
 */
import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { hashOfSource, type LibraryNote } from "../../compiler/driver/library.ts";
import { readSource, type SourceText } from "../../compiler/driver/sources.ts";
import type { ProgramMap } from "../../compiler/program-map.ts";
import { streamFile, type TraceFile } from "../../native/tracers/trace-files.ts";
import { mergeProcesses } from "./merge.ts";

export interface TracedLibrary {
  /** Its files are those in `sources`, where they were found. */
  readonly map: ProgramMap;
  readonly sources: readonly SourceText[];
  readonly missing: readonly string[];
  readonly events: TraceFile;
}

const withAncestors = (folder: string): string[] =>
  folder === dirname(folder) ? [folder] : [folder, ...withAncestors(dirname(folder))];

/** A library holds no source text, only each file's hash and its path as the compiler was given it. */
function findSource({ path, hash }: LibraryNote["sources"][number], near: readonly string[]): SourceText | undefined {
  const places = near.flatMap(withAncestors).flatMap((folder) => [resolve(folder, path), join(folder, basename(path))]);
  for (const place of new Set(places)) {
    const text = readSource(place);
    if (text !== undefined && hashOfSource(text) === hash) return { path: place, text };
  }
  return undefined;
}

/** `near` are absolute folders in and above which to look for sources. */
export function tracedLibraries(folder: string, near: readonly string[]): TracedLibrary[] {
  const notes = readdirSync(folder).filter((name) => /^library-.*\.json$/.test(name));
  return notes.map((name) => {
    const text = readFileSync(join(folder, name), "utf8");
    const { sources: wanted } = JSON.parse(text) as LibraryNote;
    const found = new Map(wanted.map((source) => [source.path, findSource(source, near)]));
    const placed = (key: string, value: unknown) =>
      key === "file" ? (found.get(value as string)?.path ?? value) : value;
    return {
      map: (JSON.parse(text, placed) as LibraryNote).map,
      sources: [...found.values()].filter((source) => source !== undefined),
      missing: [...found].flatMap(([path, source]) => (source ? [] : path)),
      events: streamFile(join(folder, basename(name, ".json"))),
    };
  });
}

/** The library that ran all the kernels, if one did. The runtime's own start with `kz_`. */
export function soleLibrary(
  libraries: readonly TracedLibrary[],
  drivers: readonly TraceFile[],
): TracedLibrary | undefined {
  if (libraries.length !== 1) return drivers.length === 0 ? libraries.at(0) : undefined;
  const own = new Set(libraries[0].map.kernels.map(({ name }) => name));
  for (const { names = [] } of mergeProcesses(drivers))
    if (names.some(({ of, name }) => of === "kernel" && !own.has(name) && !name.startsWith("kz_"))) return undefined;
  return libraries[0];
}

export function problemsOf(libraries: readonly TracedLibrary[], sole: TracedLibrary | undefined): string[] {
  const missing = libraries.flatMap((library) => library.missing);
  const lost = `${missing.join(", ")} is not here as it was compiled. To see it, trace from the folder of the build.`;
  const several = "The program has several libraries or processes that run on the CPU, and only one is shown.";
  return [...(missing.length > 0 ? [lost] : []), ...(sole && libraries.length > 1 ? [several] : [])];
}
