/**
 * Moves a named array's site to where the source defines it. A fused kernel has one origin, that of its main
 * expression, and all its results are allocated and read there.
 */
import type { CheckedProgram } from "./check.ts";
import { rangeText } from "./core/origins.ts";
import type { KernelDescription, Site, SourceExpression } from "./program-map.ts";
import { encloses, rangeOf, type SourceRange } from "./syntax/source.ts";
import { childrenOf, namesIn } from "./types/children.ts";

/** The right-hand sides of all `let`s, by each name that they bind and each line that they cover. */
function boundValues({ files }: CheckedProgram): Map<string, { value: SourceRange }[]> {
  const bound: { key: string; value: SourceRange }[] = [];
  const work = files.flatMap(({ definitions }) => definitions.map(({ body }) => body));
  for (let expression = work.pop(); expression; expression = work.pop()) {
    for (const binding of expression.kind === "block" ? expression.bindings : []) {
      if (binding.kind !== "value") continue;
      const value = rangeOf(binding.value.span);
      for (const { variable } of namesIn(binding.pattern))
        for (let line = value.line; line <= value.endLine; line++)
          bound.push({ key: `${variable.name} ${line}`, value });
    }
    for (const child of childrenOf(expression)) work.push(child);
  }
  return Map.groupBy(bound, ({ key }) => key);
}

export function placeSites(
  sites: readonly Site[],
  kernels: readonly KernelDescription[],
  checked: CheckedProgram,
): Site[] {
  const values = boundValues(checked);
  const kernelsAt = Map.groupBy(kernels, ({ sources }) => rangeText(sources[0]));
  return sites.map((site) => {
    if (!site.source) return site;
    const [name] = site.name.split(".");
    const isInValue = (frame: SourceRange) =>
      values.get(`${name} ${frame.line}`)?.some(({ value }) => encloses(value, frame));
    const definitionOf = ({ callers, ...first }: SourceExpression): SourceExpression | undefined => {
      const frames = [first, ...callers];
      const at = frames.findIndex(isInValue);
      return at < 0 ? undefined : { ...frames[at], callers: frames.slice(at + 1) };
    };
    if (definitionOf(site.source)) return site;
    const fused = kernelsAt.get(rangeText(site.source))?.flatMap(({ sources }) => sources) ?? [];
    return { ...site, source: fused.map(definitionOf).findLast(Boolean) ?? site.source };
  });
}
