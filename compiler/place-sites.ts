/**
 * Moves a named array's site to where the source defines it. A fused kernel has one origin, that of its main
 * expression, and all its results are allocated and read there.
 */
import type { CheckedProgram } from "./check.ts";
import type { KernelDescription, Site, SourceExpression } from "./program-map.ts";
import { rangeOf, type SourceRange } from "./syntax/source.ts";
import { childrenOf, namesIn } from "./types/children.ts";

const encloses = (outer: SourceRange, inner: SourceRange): boolean =>
  outer.file === inner.file &&
  (outer.line - inner.line || outer.column - inner.column) <= 0 &&
  (outer.endLine - inner.endLine || outer.endColumn - inner.endColumn) >= 0;

const keyOf = ({ file, line, column, endLine, endColumn }: SourceRange) =>
  [file, line, column, endLine, endColumn].join();

/** The right-hand sides of all `let`s, by the names that they bind. */
function boundValues({ files }: CheckedProgram): Map<string, { name: string; value: SourceRange }[]> {
  const bound: { name: string; value: SourceRange }[] = [];
  const work = files.flatMap(({ definitions }) => definitions.map(({ body }) => body));
  for (let expression = work.pop(); expression; expression = work.pop()) {
    for (const binding of expression.kind === "block" ? expression.bindings : []) {
      if (binding.kind !== "value") continue;
      const value = rangeOf(binding.value.span);
      for (const { variable } of namesIn(binding.pattern)) bound.push({ name: variable.name, value });
    }
    for (const child of childrenOf(expression)) work.push(child);
  }
  return Map.groupBy(bound, ({ name }) => name);
}

export function placeSites(
  sites: readonly Site[],
  kernels: readonly KernelDescription[],
  checked: CheckedProgram,
): Site[] {
  const values = boundValues(checked);
  const kernelsAt = Map.groupBy(kernels, ({ sources }) => keyOf(sources[0]));
  return sites.map((site) => {
    const named = values.get(site.name.split(".")[0]);
    if (!named || !site.source) return site;
    const definitionOf = ({ callers, ...first }: SourceExpression): SourceExpression | undefined => {
      const frames = [first, ...callers];
      const at = frames.findIndex((frame) => named.some(({ value }) => encloses(value, frame)));
      return at < 0 ? undefined : { ...frames[at], callers: frames.slice(at + 1) };
    };
    if (definitionOf(site.source)) return site;
    const fused = kernelsAt.get(keyOf(site.source))?.flatMap(({ sources }) => sources) ?? [];
    return { ...site, source: fused.map(definitionOf).findLast(Boolean) ?? site.source };
  });
}
