/** What the profiler is told of a C++ AMP program. Kernels and sites are in the order in which `runtime/launch.cc` numbers them. */
import type { KernelDescription, ProgramMap, Site, SourceExpression } from "../compiler/program-map.ts";
import { rangeOf } from "../compiler/syntax/source.ts";
import type { CompiledKernel } from "./device/compile.ts";
import type { SourceFiles } from "./problems.ts";

export function programMapOf(units: readonly { kernels: readonly CompiledKernel[]; files: SourceFiles }[]): ProgramMap {
  const [kernels, sites]: [KernelDescription[], Site[]] = [[], []];
  for (const { files, kernels: own } of units) {
    for (const { name, owner, place, tile, parameters } of own) {
      const sources: SourceExpression[] = place
        ? [{ ...rangeOf(files.spanOf(place)), definition: owner, callers: [] }]
        : [];
      const strategy = tile.length > 0 ? `tiles of ${tile.join(" × ")} threads` : "one thread for each index";
      const identity = kernels.some((kernel) => kernel.name === name) ? `${place?.file}:${name}` : name;
      kernels.push({ name, identity, kind: "other", strategy, sources, tunables: [] });
      for (const { kind, variable } of parameters)
        if (kind !== "scalar") sites.push({ name: variable, source: sources.at(0) });
    }
  }
  return { entryPoints: [], kernels, sites, remarks: [] };
}
