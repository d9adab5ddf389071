/** Names the place that an allocation, a copy or a wait comes from. */
import type { ProgramMap } from "../compiler/program-map.ts";
import { EventKind } from "../native/events.ts";
import type { SiteDescription } from "./run.ts";

/** The site of what was live before the repetition began. */
export const inheritedSite = -2;

export function describeSite(map: ProgramMap, site: number, kind?: number): SiteDescription {
  if (site === inheritedSite) return { site, name: "arguments" };
  if (!(site in map.sites)) {
    if (map.entryPoints.length === 0) return { site, name: "unnamed" };
    return { site, name: kind === EventKind.wait ? "the results" : "the runtime's own" };
  }
  const { name, reason, source } = map.sites[site];
  return {
    site,
    name: name && reason ? `${name} (${reason})` : name || reason || "unnamed array",
    ...(source && { source }),
  };
}
