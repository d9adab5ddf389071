/**
 * Adds up a long series from a few of its terms. It is taken to run straight between them, and is looked at more closely
 * where it does not. That is exact for triangular loops, for chunks with a short last one and for the edges of stencils.
 */

type Point = readonly [index: number, term: number];

/** The terms strictly between two points, judged by a third between them. */
interface Stretch {
  readonly points: readonly [Point, Point, Point];
  readonly sum: number;
  readonly doubt: number;
}

const shortSeries = 8;

const between = ([from, first]: Point, [to, last]: Point) => ((to - from - 1) * (first + last)) / 2;

export function sumOfSeries(length: number, term: (index: number) => number, cut: number, refinements: number): number {
  let sum = 0;
  if (length <= shortSeries) {
    for (let index = 0; index < length; index++) sum += term(index);
    return sum;
  }
  const stretches: Stretch[] = [];
  const probe = (from: Point, to: Point) => {
    if (to[0] - from[0] < 2) return;
    const index = from[0] + Math.max(1, Math.floor(cut * (to[0] - from[0])));
    const middle: Point = [index, term(index)];
    const own = between(from, middle) + middle[1] + between(middle, to);
    stretches.push({ points: [from, middle, to], sum: own, doubt: Math.abs(own - between(from, to)) });
  };
  // The very ends are often unlike the rest.
  const [first, middle, last] = [1, Math.floor((1 - cut) * length), length - 2].map((at): Point => [at, term(at)]);
  sum = term(0) + first[1] + middle[1] + last[1] + term(length - 1);
  probe(first, middle);
  probe(middle, last);
  for (let left = refinements; left > 0 && stretches.length > 0; left--) {
    stretches.sort((a, b) => a.doubt - b.doubt);
    const { points, doubt, sum: own } = stretches[stretches.length - 1];
    if (doubt <= 1e-9 * Math.abs(own)) break;
    stretches.pop();
    sum += points[1][1];
    probe(points[0], points[1]);
    probe(points[1], points[2]);
  }
  return stretches.reduce((all, stretch) => all + stretch.sum, sum);
}
