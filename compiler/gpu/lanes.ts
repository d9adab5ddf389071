/**
 * On a CPU device, a thread that reduces floats along a row keeps several partial results, so that each step need not
 * wait for the one before. The device's compiler may not regroup them itself.
 */
import { type Atom, i64, sweepParts } from "../core/ir.ts";
import { hasLoops, prefixOf } from "../core/sweeps.ts";
import { countStatements } from "../core/traverse.ts";
import { isFloat } from "../syntax/primitive-types.ts";
import type { Host, Version } from "./host.ts";
import { copierAt, makeNest, widthsOf } from "./nest.ts";
import type { Segments } from "./segments.ts";
import { plainThreads } from "./threads.ts";

const lanes = 8;
/** A longer body hides the wait. */
const mostStatements = 12;

export function inLanes(host: Host, { nest, before, sweep, after }: Segments, otherwise: Version): readonly Atom[] {
  const { b } = host;
  const { width, reductions, body } = sweep.operation;
  const { mapped, reduced } = sweepParts(sweep);
  const suits =
    host.context.backend === "opencl" &&
    reductions.length === 1 &&
    reductions[0].commutative &&
    reduced.length === 1 &&
    isFloat(reduced[0].element) &&
    mapped.length === 0 &&
    !prefixOf(sweep.operation) &&
    !hasLoops(body.statements) &&
    countStatements(body.statements) <= mostStatements;
  if (!suits) return otherwise();
  const [operator] = reductions;
  const interleaved = () =>
    makeNest(b, widthsOf(nest), nest.targets, (segment) => {
      const copier = copierAt(b, nest, segment);
      copier.statements(before);
      b.noteFused([sweep.origin]);
      const reduce = (start: Atom, steps: Atom, count: number) => {
        const operators = Array.from({ length: count }, () => copier.operator(operator));
        return b.sweep({ width: steps, reductions: operators, sequential: true }, (step) => {
          const first = b.add(start, b.multiply(step, i64(count)));
          return operators.flatMap((_, lane) => copier.iteration(sweep, b.add(first, i64(lane))).operands);
        });
      };
      const steps = b.primitive("quot", width, i64(lanes));
      const done = b.multiply(steps, i64(lanes));
      const partials: Atom[] = [...reduce(i64(0), steps, lanes), ...reduce(done, b.subtract(width, done), 1)];
      copier.bind(reduced, [partials.reduce((total, partial) => copier.apply(operator, [total], [partial])[0])]);
      return copier.block({ statements: after, results: nest.body.results });
    });
  host.remark(`on a CPU device, each thread keeps ${lanes} partial results`);
  const isWorthIt = b.all(host.not(host.cooperative), host.atLeast(width, 4 * lanes));
  return host.choose(isWorthIt, () => plainThreads(host, interleaved()), otherwise);
}
