/**
 * Gets the last element of a scan from a reduction, when that is all that keeps the scan from fusing.
 *
 *   let s = scan (+) 0 xs in map (/ last s) s    =>    let t = sum xs in map (/ t) (scan (+) 0 xs)
 *
 * The input is read twice, and in return the scan is never stored.
 */
import type { Builder } from "../core/builder.ts";
import { type Atom, type Definition, is, type Statement, type Sweep, sweepParts, type Variable } from "../core/ir.ts";
import * as P from "../core/polynomial.ts";
import { worksOnArrays } from "../core/operators.ts";
import { Rewriter } from "../core/rewrite.ts";
import { hasLoops, prefixOf } from "../core/sweeps.ts";
import { backwardSlice, canFail, definitionsIn } from "../core/traverse.ts";
import { type PassContext, rewritten } from "./pass.ts";
import { outerIndex, pathFrom, type Place, Uses } from "./uses.ts";

/** Gives nothing if there is no such scan. */
export function reduceScanTotals(definition: Definition, context: PassContext): Definition | undefined {
  const definitions = definitionsIn(definition.body);
  const uses = new Uses(definition.body);
  const reads = new Map<Statement, Variable>();
  const scans = new Set<Statement>();
  for (const { statement, block } of uses.places) {
    const prefix = is(statement, "sweep") ? prefixOf(statement.operation) : undefined;
    if (!is(statement, "sweep") || !prefix || worksOnArrays(prefix.operation.operator)) continue;
    if (hasLoops(statement.operation.body.statements) || canFail([statement])) continue;
    const { width } = statement.operation;
    const { mapped, rows } = sweepParts(statement);
    const isLast = ({ statement: { operation } }: Place) =>
      operation.kind === "index" &&
      P.asInteger(P.minus(definitions.polynomial(width), definitions.polynomial(operation.indices[0]))) === 1n;
    const isFusible = (use: Place) => {
      const [{ statement: user }] = pathFrom(block, use);
      return (
        is(user, "sweep") && !prefixOf(user.operation) && user.operation.index === outerIndex(use.statement.operation)
      );
    };
    const scanned = mapped.flatMap((array, at) => {
      const result = prefix.results.find((each) => each === rows[at]);
      return result ? uses.of(array).map((use) => ({ use, result })) : [];
    });
    const last = scanned.flatMap(({ use, result }) => (use && isLast(use) ? [{ use, result }] : []));
    if (last.length === 0 || !scanned.every(({ use }) => use && (isLast(use) || isFusible(use)))) continue;
    scans.add(statement);
    for (const { use, result } of last) reads.set(use.statement, result);
    context.remark(statement.origin, true, "its last element comes from a reduction, so that it need not be stored");
  }
  return scans.size === 0 ? undefined : rewritten(definition, (b) => new Totals(b, scans, reads));
}

class Totals extends Rewriter {
  private readonly scans: ReadonlySet<Statement>;
  /** For each read of a last element, the result of the prefix that it reads. */
  private readonly reads: ReadonlyMap<Statement, Variable>;
  private readonly totals = new Map<Variable, Atom>();

  constructor(b: Builder, scans: ReadonlySet<Statement>, reads: ReadonlyMap<Statement, Variable>) {
    super(b);
    this.scans = scans;
    this.reads = reads;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const scanned = this.reads.get(statement);
    const total = scanned && this.totals.get(scanned);
    if (total) return [total];
    if (is(statement, "sweep") && this.scans.has(statement)) this.reduce(statement.operation);
    return this.copy(statement);
  }

  private reduce(sweep: Sweep): void {
    const prefix = prefixOf(sweep);
    if (!prefix) return;
    const { operator, values } = prefix.operation;
    const options = { width: this.atom(sweep.width), sequential: sweep.sequential };
    const totals = this.b.sweep({ ...options, reductions: [this.operator(operator)] }, (index) => {
      this.bind([sweep.index], [index]);
      return this.block({ statements: backwardSlice(sweep.body.statements, values), results: values });
    });
    prefix.results.forEach((result, at) => this.totals.set(result, totals[at]));
  }
}
