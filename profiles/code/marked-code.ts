/** Reads generated C and the IR, in which a comment such as `// dot.fut:3:6-18` marks each change of origin. */
import { markedName } from "../../compiler/core/origins.ts";
import type { SourceRange } from "../../compiler/syntax/source.ts";
import type { ListedKernel, Listing } from "./listing.ts";

export interface Context {
  /** The paths of the program's files. */
  readonly files: readonly string[];
  /** The kernels' names, by their positions in the program map. */
  readonly kernelNames: readonly string[];
}

const mark = /\/\/(?: [\w./-]+:\d+:\d+-[\d:]+)+$/;
const range = /([\w./-]+):(\d+):(\d+)-(?:(\d+):)?(\d+)/g;

/** An origin holds until the next, or the end of its function. One that two files could hold is left out. */
function readOrigins(lines: readonly string[], files: readonly string[]): Pick<Listing, "sources" | "sourceOf"> {
  const filesNamed = Map.groupBy(files, markedName);
  const rangesIn = (comment: string) =>
    [...comment.matchAll(range)].flatMap(([, name, line, column, endLine = line, endColumn]) => {
      const [file, namesake] = filesNamed.get(name) ?? [];
      return file && !namesake ? { file, line: +line, column: +column, endLine: +endLine, endColumn: +endColumn } : [];
    });
  const sources: SourceRange[][] = [];
  const positions = new Map<string, number>();
  let current = -1;
  const sourceOf = lines.map((text) => {
    const comment = mark.exec(text)?.[0];
    if (!comment) return (current = text.startsWith("}") ? -1 : current);
    if (!positions.has(comment)) {
      const ranges = rangesIn(comment);
      positions.set(comment, ranges.length > 0 ? sources.push(ranges) - 1 : -1);
    }
    return (current = positions.get(comment) ?? -1);
  });
  return { sources, sourceOf };
}

/** Gives each line the name of its kernel, if it has one. */
type Owners = (string | undefined)[];

/** A kernel runs from its heading to the brace that closes its body. Those of the runtime are left out. */
function deviceOwners(lines: readonly string[]): Owners {
  const owners: Owners = lines.map(() => undefined);
  for (let first = 0; first < lines.length; first++) {
    if (!/^\s*(?:extern "C" )?(?:__kernel|kernel|__global__)\b/.test(lines[first])) continue;
    const heading = lines.slice(first, first + 4).join(" ");
    const name = /\bvoid\s+(?:__launch_bounds__\([^)]*\)\s*)?(\w+)\s*\(/.exec(heading)?.[1];
    if (name?.startsWith("kz_")) continue;
    let [last, depth, hasOpened] = [first, 0, false];
    for (; name && last < lines.length && !(hasOpened && depth <= 0); last++) {
      owners[last] = name;
      for (const [brace] of lines[last].matchAll(/[{}]/g))
        [depth, hasOpened] = [depth + (brace === "{" ? 1 : -1), true];
    }
  }
  return owners;
}

/** On a CPU a kernel lies between two calls to the runtime, and includes the functions that it hands to threads. */
function hostOwners(lines: readonly string[], names: readonly string[]): Owners {
  let open: string | undefined;
  const owners = lines.map((text) => {
    const [, verb, position] = /\bkz_(launch|begin_kernel|end_kernel)\(context, (\d+)/.exec(text) ?? [];
    if (verb === "begin_kernel" || verb === "end_kernel") open = verb === "begin_kernel" ? names[+position] : undefined;
    return verb ? names[+position] : open;
  });
  // A function is printed before what refers to it.
  const taskOwners = new Map<string, string | undefined>();
  const starts = lines.flatMap((text, at) => (text.startsWith("static void ") ? at : []));
  for (const [nth, start] of [...starts.entries()].reverse()) {
    const owner = taskOwners.get(/(\w+)\(/.exec(lines[start])?.[1] ?? "");
    for (let at = start; at < (starts[nth + 1] ?? lines.length); at++) {
      owners[at] ??= owner;
      const task = /\bkz_run_chunks\(context, (\w+)/.exec(lines[at])?.[1];
      if (task) taskOwners.set(task, owners[at]);
    }
  }
  return owners;
}

export function numberKernels(owners: Owners): { kernels: ListedKernel[]; kernelOf: number[] } {
  const kernels: ListedKernel[] = [];
  const positions = new Map<string, number>();
  const kernelOf = owners.map((name, at) => {
    if (name === undefined) return -1;
    if (!positions.has(name)) positions.set(name, kernels.push({ name, line: at + 1, mix: [] }) - 1);
    return positions.get(name) ?? -1;
  });
  return { kernels, kernelOf };
}

/** "cpu" is host code that holds the kernels too. */
export function readMarkedCode(text: string, kind: "ir" | "device" | "host" | "cpu", context: Context): Listing {
  const lines = text.split(/\r?\n/);
  const owners = kind === "ir" ? [] : kind === "device" ? deviceOwners(lines) : hostOwners(lines, context.kernelNames);
  return {
    language: kind === "ir" ? "ir" : "c",
    text: lines.join("\n"),
    ...numberKernels(owners),
    ...readOrigins(lines, context.files),
    codeLineOf: kind === "device" || kind === "cpu" ? lines.map((_, at) => at + 1) : [],
  };
}
