/**
 * The reverse of a sweep is a sweep: each iteration runs again, and then backwards from the adjoints of its rows and of
 * what it gave to reductions and targets. The rules for operators say what those are.
 *
 * With a scan in it, it takes two: one back to the scan's results, and one onwards from its operands.
 */
import {
  type Accumulate,
  asArray,
  type Atom,
  is,
  perOperator,
  type Prefix,
  type Statement,
  type Sweep,
  sweepParts,
} from "../core/ir.ts";
import { prefixOf, writesOutside } from "../core/sweeps.ts";
import { freeVariables } from "../core/traverse.ts";
import { borrowed, owned } from "./adjoints.ts";
import { histogramRule } from "./histograms.ts";
import { operationOf, zero } from "./linear.ts";
import { type Reduction, reductionRule } from "./reductions.ts";
import { muted, type Path, placesIn, type Slot, withEntries, type Writer } from "./replay.ts";
import type { Back, Recorded, Reverse } from "./reverse.ts";
import { type Scan, scanRule } from "./scans.ts";

/** Asks for values to be recorded when the sweep runs. Afterwards, the function that it gives has their tapes. */
export type Keep = (atoms: readonly Atom[], path?: Path) => () => Atom[];

type Rules = readonly (readonly [Statement, Back])[];

export function reverseSweep(r: Reverse, statement: Statement<Sweep>, record: (slots: Slot[]) => Recorded): Back {
  const { operation } = statement;
  const { updated, reduced, operands } = sweepParts(statement);
  const slots: Slot[] = [];
  const keep: Keep = (atoms, path = [{ statement, block: operation.body }]) => {
    const end = slots.push(...atoms.map((atom) => ({ atom, path })));
    return () => recorded.tapes.slice(end - atoms.length, end);
  };
  const isActive = (atom: Atom) => r.active.has(atom);

  const values = perOperator(operation.reductions, operands);
  const reductions = perOperator(operation.reductions, reduced).flatMap((results, at) =>
    results.some(isActive) ? [reductionRule(r, operation, operation.reductions[at], values[at], results, keep)] : [],
  );
  const writes = (operation.targets.length > 0 ? placesIn(statement) : []).flatMap(({ statement: write, path }) => {
    if (!is(write, "accumulate")) return [];
    const results = write.operation.targets.map((target) => updated[operation.targets.indexOf(target)]);
    if (!results.some(isActive)) return [];
    const { operator } = write.operation;
    const isPlain = !operator || operationOf(operator) === "add";
    return [{ write, results, rule: isPlain ? undefined : histogramRule(r, write.operation, operator, path, keep) }];
  });
  const prefix = prefixOf(operation);
  const scan = prefix?.results.some(isActive) ? { prefix, rule: scanRule(r, operation, prefix, keep) } : undefined;
  const recorded = record(slots);
  const histograms = writes.map(({ rule, results }) => rule?.(r.primal.atoms(results)));

  return () => {
    const { adjoints } = r;
    const taken = new Map(statement.results.map((result) => [result, adjoints.take(result)]));
    if (![...taken.values()].some(Boolean) && writesOutside([statement]).length === 0) return;
    recorded.again(() => {
      const reversal = new Reversal(r, statement);
      const seeded = writes.flatMap(({ write, results }, at) => {
        if (!results.some((result) => taken.get(result))) return [];
        const seeds = results.map((result) => adjoints.readable(result, taken.get(result)));
        const histogram = histograms[at]?.(seeds);
        histogram?.initial.forEach((adjoint, position) => taken.set(results[position], owned(adjoint)));
        return [[write, histogram?.element ?? (() => reversal.readBack(write.operation, seeds))] as const];
      });
      const summed = reductions.flatMap((rule) => rule((result) => taken.get(result)?.value) ?? []);
      const rows = sweepParts(statement).mapped.map((array) => taken.get(array)?.value);
      if (scan) reversal.withScan(scan.prefix, scan.rule, seeded, summed, rows);
      else reversal.withoutScan(seeded, summed, rows);

      operation.targets.forEach((target, at) => {
        const adjoint = taken.get(updated[at]);
        if (!adjoint || !isActive(target)) return;
        const overwrites = writes.some(
          ({ write, results }) => results.includes(updated[at]) && !write.operation.operator,
        );
        adjoints.add(target, overwrites ? owned(reversal.cleared(at, adjoints.writable(target, adjoint))) : adjoint);
      });
    });
  };
}

/** The sweeps that make up the reverse of one. */
class Reversal {
  private readonly r: Reverse;
  private readonly statement: Statement<Sweep>;

  constructor(r: Reverse, statement: Statement<Sweep>) {
    this.r = r;
    this.statement = statement;
  }

  /** A value that is written or added to a target has the adjoint of its place there. */
  readBack({ indices, values }: Accumulate, seeds: readonly Atom[]): void {
    const { b, primal, adjoints } = this.r;
    values.forEach((value, at) => adjoints.add(value, owned(b.index(seeds[at], primal.atoms(indices)))));
  }

  withoutScan(rules: Rules, reductions: readonly Reduction[], rows: readonly (Atom | undefined)[]): void {
    const { r, statement } = this;
    const writesElsewhere = writesOutside([statement]).length > 0;
    const isDense = rules.length > 0 || rows.some(Boolean) || writesElsewhere || !!prefixOf(statement.operation);
    const [only] = reductions;
    if (isDense || reductions.length > 1 || (only && !only.winner)) {
      this.sweep(rules, (index) => this.seed(index, reductions, rows));
    } else if (only?.winner) {
      // Only one iteration has an adjoint.
      const { winner } = only;
      const isFound = r.b.inBounds([winner], [r.primal.atom(statement.operation.width)]);
      const pull = () => this.iteration(winner, [], () => only.seed(winner));
      r.adjoints.branch(isFound, freeVariables(statement), pull, () => {});
    }
  }

  withScan(
    prefix: Statement<Prefix>,
    scan: Scan,
    rules: Rules,
    reductions: readonly Reduction[],
    rows: readonly (Atom | undefined)[],
  ): void {
    const { adjoints, primal } = this.r;
    withEntries(primal.taped, [[prefix, scan.results]], () => {
      let found: Atom[] = [];
      const collect = () => void (found = prefix.results.map((each) => adjoints.readable(each, adjoints.take(each))));
      const seed = (index: Atom) => this.seed(index, reductions, rows);
      const direct = this.sweep([...rules, [prefix, collect]], seed, () => found);
      const outer = writesOutside([this.statement]).map((write) => [write, () => {}] as const);
      this.sweep([...outer, [prefix, scan.pull(direct)]], () => {});
    });
  }

  /** Consumes the adjoint of an updated target, and makes it zero wherever the sweep overwrote the target. */
  cleared(position: number, adjoint: Atom): Atom {
    const { b, primal } = this.r;
    const { targets, width, sequential } = this.statement.operation;
    const array = asArray(adjoint);
    const clear: Writer = (write) => {
      if (!write.targets.includes(targets[position])) return;
      b.accumulate([array], primal.atoms(write.indices), [zero(array.element)]);
    };
    return b.sweep({ width: primal.atom(width), targets: [array], sequential }, (index) => {
      const writers = targets.map((target) => [target, clear] as const);
      withEntries(primal.writers, writers, () => primal.iteration(this.statement, index));
      return [];
    })[0];
  }

  private seed(index: Atom, reductions: readonly Reduction[], seeds: readonly (Atom | undefined)[]): void {
    const { b, adjoints } = this.r;
    const { rows } = sweepParts(this.statement);
    seeds.forEach((seed, at) => seed && adjoints.add(rows[at], borrowed(b.index(seed, [index]))));
    for (const reduction of reductions) reduction.seed(index);
  }

  private sweep(rules: Rules, seed: (index: Atom) => void, yielded = (): Atom[] => []): Atom[] {
    const { primal, adjoints } = this.r;
    const { width, sequential } = this.statement.operation;
    return adjoints.sweep({ width: primal.atom(width), sequential }, freeVariables(this.statement), (index) => {
      this.iteration(index, rules, () => seed(index));
      return yielded();
    });
  }

  private iteration(at: Atom, rules: Rules, seed: () => void): void {
    const { r } = this;
    const { index, width, targets, body, fused } = this.statement.operation;
    r.b.noteFused(fused);
    r.primal.bind([index], [at]);
    withEntries(r.primal.writers, muted(targets), () =>
      withEntries(r.rules, rules, () => {
        const back = r.forward(body);
        seed();
        back();
      }),
    );
    // Each element of `iota n` is taken to move with `n`.
    r.adjoints.add(width, r.adjoints.take(index));
  }
}
