/** Names the place that an allocation, a copy or a wait comes from. */
import type { ProgramMap } from "../compiler/program-map.ts";
import { EventKind } from "../native/events.ts";
import type { SiteDescription } from "./run.ts";

/** The site of what a repetition finds live and has no events for. */
export const inheritedSite = -2;

/** These match `compiler/runtime/events.h`. */
const threadsSite = -3;
const firstParameterSite = -4;

/** Whether its memory was there before the call. */
export const isArgument = (site: number): boolean => site === inheritedSite || site <= firstParameterSite;

function describeParameter({ entryPoints }: ProgramMap, site: number): SiteDescription | undefined {
  const parameters = entryPoints.flatMap(({ parameters, source, name: definition }) =>
    parameters.map(({ name }, at) => ({
      name: name ? `${name} (argument)` : `argument ${at + 1}`,
      source: { ...source, definition, callers: [] },
    })),
  );
  const parameter = parameters.at(firstParameterSite - site);
  return parameter && { site, ...parameter };
}

export function describeSite(map: ProgramMap, site: number, kind?: number): SiteDescription {
  if (site === inheritedSite) return { site, name: "arguments" };
  if (site === threadsSite) return { site, name: "the threads' own arrays" };
  if (site <= firstParameterSite) return describeParameter(map, site) ?? { site, name: "argument" };
  if (!(site in map.sites)) {
    if (map.entryPoints.length === 0) return { site, name: kind === EventKind.wait ? "the device" : "buffers" };
    return { site, name: kind === EventKind.wait ? "the results" : "the runtime's own" };
  }
  const { name, reason, source } = map.sites[site];
  return {
    site,
    name: name && reason ? `${name} (${reason})` : name || reason || "unnamed array",
    ...(source && { source }),
  };
}
