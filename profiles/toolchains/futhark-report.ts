/** What the reference compiler's kernel names and profiling report say of its kernels. */
import { resolve } from "node:path";
import type { SourceText } from "../../compiler/driver/sources.ts";
import type { KernelDescription, KernelKind, SourceExpression } from "../../compiler/program-map.ts";

/** By the reference compiler's names, and by those of a Kenaz that writes no program map. */
const kinds: readonly (readonly [RegExp, KernelKind])[] = [
  [/^seghist|_histogram_L/, "histogram"],
  [/^segred|_reduce_L/, "reduce"],
  [/^(seg)?scan|_scan_L/, "scan"],
  [/^gpuseq|_sequential_L/, "sequential"],
  [/transpose|copy/, "copy"],
  [/^(segmap|replicate|iota)|_map_L/, "map"],
];

/** A report's `main.segmap_7540` is `mainzisegmap_7540` to the driver. This is the same for both. */
export const kernelKey = (name: string): string => /_(\d+)$/.exec(name)?.[1] ?? name;

/**
 * `provenance` is as a report gives it, from 0.25.32 on: `a.fut:17:25-32->a.fut:9:51-12:60`, with the outermost call
 * first. Its paths are taken from `folder`. Places in `sources` get the name of their function.
 */
export function describeKernel(
  name: string,
  provenance = "",
  folder = "/",
  sources: readonly SourceText[] = [],
): KernelDescription {
  const strategy = name.replace(/^.*(\.|zi)/, "").replace(/_\d+$/, "");
  const kind = kinds.find(([pattern]) => pattern.test(strategy))?.[1] ?? "other";
  const [innermost, ...callers] = provenance
    .split("->")
    .flatMap((frame) => placeOf(frame, folder, sources) ?? [])
    .reverse();
  return { name, identity: name, kind, strategy, sources: innermost ? [{ ...innermost, callers }] : [], tunables: [] };
}

function placeOf(
  frame: string,
  folder: string,
  sources: readonly SourceText[],
): Omit<SourceExpression, "callers"> | undefined {
  const [, path, line, column, endLine = line, endColumn] = /^(.+):(\d+):(\d+)-(?:(\d+):)?(\d+)$/.exec(frame) ?? [];
  if (!path || path.startsWith("/prelude/")) return undefined;
  const file = resolve(folder, path);
  const above = sources.find((source) => source.path === file)?.text.split("\n", +line) ?? [];
  const definitions = above.flatMap((text) => /^\s*(?:local\s+)?(?:def|entry)\s+([^\s:]+)/.exec(text)?.[1] ?? []);
  const definition = definitions.at(-1) ?? "";
  return { file, line: +line, column: +column, endLine: +endLine, endColumn: +endColumn, definition };
}
