/** How much of the memory that an access fetches it uses, found by tracing the addresses of one warp or one inner loop. */
import { evaluate } from "../../compiler/costs/formula.ts";
import type { Access, Lane } from "../../compiler/costs/model.ts";

export interface Pattern {
  readonly usedShare: number;
  /** Absent if the addresses depend on data. */
  readonly strideBytes?: number;
}

/** A GPU fetches sectors, and a processor lines. An array that fits the nearest cache is fetched only once. */
const memoryOf = (isProcessor: boolean) =>
  isProcessor ? { pieceBytes: 64, cacheBytes: 2 ** 20 } : { pieceBytes: 32, cacheBytes: 2 ** 17 };

const warp = 32;

/** Nothing if neighbours touch neighbouring elements, or the same one. */
export function patternOf(
  { position, lanes, innermost }: Access,
  elementBytes: number,
  length: number,
  sizes: readonly number[],
  isProcessor: boolean,
): Pattern | undefined {
  const { pieceBytes, cacheBytes } = memoryOf(isProcessor);
  const along = isProcessor ? (innermost ? [innermost] : []) : lanes;
  if (length * elementBytes <= cacheBytes || !along.some(({ moves }) => moves)) return undefined;
  const worst = elementBytes / pieceBytes;
  if (position === undefined) return along.at(-1)?.moves ? { usedShare: worst } : undefined;
  const addresses = neighbours(along, sizes).map((indices) => elementBytes * evaluate(position, sizes, indices));
  const distinct = [...new Set(addresses)];
  const pieces = new Set(distinct.map((address) => Math.floor(address / pieceBytes))).size;
  const usedShare = Math.max(worst, (distinct.length * elementBytes) / (pieces * pieceBytes));
  const strideBytes = Math.abs(distinct[1] - distinct[0]);
  // Short rows lie next to each other, and their other elements are mostly wanted at once.
  return distinct.length >= 8 && usedShare <= 0.25 && strideBytes >= pieceBytes
    ? { usedShare, strideBytes }
    : undefined;
}

/** The indices of the first iterations of a nest, by depth. */
function neighbours(lanes: readonly Lane[], sizes: readonly number[]): number[][] {
  const widths = lanes.map(({ width }) => Math.max(1, evaluate(width, sizes)));
  const count = Math.min(
    warp,
    widths.reduce((all, width) => all * width),
  );
  return Array.from({ length: count }, (_, lane) => {
    const indices: number[] = [];
    for (let at = lanes.length - 1, rest = lane; at >= 0; rest = Math.floor(rest / widths[at--]))
      indices[lanes[at].depth] = rest % widths[at];
    return indices;
  });
}
