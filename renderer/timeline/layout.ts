/** Where tracks and lanes lie, from the top down, in pixels. */
import type { Outline, Pieces, TrackKind } from "../../profiles/timeline/shapes.ts";

export interface Band {
  readonly top: number;
  readonly height: number;
}

export interface Layout {
  readonly tracks: readonly (Band & { readonly name: string })[];
  readonly lanes: readonly Band[];
  /** Absent if nothing was live. */
  readonly memory?: Band;
  readonly height: number;
}

const laneHeights: Record<TrackKind, number> = {
  ...{ ranges: 19, host: 19, calls: 13, kernels: 27 },
  ...{ copies: 19, idle: 19, thread: 13 },
};
const memoryHeight = 52;

export function layOut(outline: Outline): Layout {
  const tracks: Layout["tracks"][number][] = [];
  const lanes: Band[] = [];
  let top = 0;
  for (const { name, kind, lanes: numbers } of outline.tracks) {
    const [pitch, padding] = [laneHeights[kind], kind === "thread" ? 2 : 4];
    for (const at of numbers.keys()) lanes.push({ top: top + padding + at * pitch, height: pitch - 1 });
    tracks.push({ name, top, height: numbers.length * pitch + 2 * padding });
    top += numbers.length * pitch + 2 * padding;
  }
  if (outline.peakBytes === 0) return { tracks, lanes, height: top };
  tracks.push({ name: "Live memory", top, height: memoryHeight });
  return { tracks, lanes, memory: { top: top + 6, height: memoryHeight - 7 }, height: top + memoryHeight };
}

export const isWithin = ({ top, height }: Band, y: number): boolean => y >= top - 1 && y <= top + height + 1;

/** The piece nearest to a time, if one is within reach, or -1. */
export function pieceAt({ fromUs, toUs }: Pieces, timeUs: number, reachUs: number): number {
  let [nearest, least] = [-1, reachUs];
  for (let at = 0; at < fromUs.length; at++) {
    const distance = Math.max(fromUs[at] - timeUs, timeUs - toUs[at]);
    if (distance < least) [nearest, least] = [at, distance];
  }
  return nearest;
}
