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
  bool,
  is,
  perOperator,
  type Prefix,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
} from "../core/ir.ts";
import * as P from "../core/polynomial.ts";
import { operationOf } from "../core/operators.ts";
import { prefixOf, ravel, writesOutside } from "../core/sweeps.ts";
import { definitionsIn, freeVariables } from "../core/traverse.ts";
import { borrowed, owned } from "./adjoints.ts";
import { histogramRule } from "./histograms.ts";
import { masked, zero } from "./linear.ts";
import { type Reduction, reductionRule } from "./reductions.ts";
import { dimensionsOf, isRegular, muted, type Path, placesIn, type Slot, withEntries, type Writer } from "./replay.ts";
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
    return [
      { write, path, results, rule: isPlain ? undefined : histogramRule(r, write.operation, operator, path, keep) },
    ];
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
      const seeded = writes.flatMap(({ write, path, results }, at) => {
        if (!results.some((result) => taken.get(result))) return [];
        const seeds = results.map((result) => adjoints.readable(result, taken.get(result)));
        const histogram = histograms[at]?.(seeds);
        histogram?.initial.forEach((adjoint, position) => taken.set(results[position], owned(adjoint)));
        return [[write, histogram?.element ?? reversal.readBack(write.operation, path, seeds)] as const];
      });
      const summed = reductions.flatMap((rule) => rule((result) => taken.get(result)?.value) ?? []);
      const rows = sweepParts(statement).mapped.map((array) => taken.get(array)?.value);
      if (scan) reversal.withScan(scan.prefix, scan.rule, seeded, summed, rows);
      else reversal.withoutScan(seeded, summed, rows);

      operation.targets.forEach((target, at) => {
        const adjoint = taken.get(updated[at]);
        if (!adjoint || !isActive(target)) return;
        const overwrites = ({ targets, operator }: Accumulate) => !operator && targets.includes(target);
        if (!writes.some(({ write }) => overwrites(write.operation))) return adjoints.add(target, adjoint);
        const cleared = (write: Accumulate) => (overwrites(write) ? zero(target.element) : undefined);
        adjoints.add(target, owned(reversal.rewritten(asArray(adjoints.writable(target, adjoint)), cleared)));
      });
    });
  };
}

/** A scatter may write the same value to one place twice. Slices and the segments of `flatmap` do not. */
function mayCollide({ indices }: Accumulate, path: Path): boolean {
  const definitions = definitionsIn(path[0].block);
  const outside = freeVariables(path[0].statement);
  const tellsApart = (index: Variable) => (atom: Atom) => {
    const line = P.linearIn(definitions.polynomial(atom), index);
    return !!line && !!P.asInteger(line.slope) && P.variablesOf(line.rest).every((variable) => outside.has(variable));
  };
  return isRegular(path) && !dimensionsOf(path).every(({ index }) => indices.some(tellsApart(index)));
}

/** The sweeps that make up the reverse of one. */
class Reversal {
  private readonly r: Reverse;
  private readonly statement: Statement<Sweep>;

  constructor(r: Reverse, statement: Statement<Sweep>) {
    this.r = r;
    this.statement = statement;
  }

  /** A value that is written or added to a target has the adjoint of its place there, unless it is overwritten. */
  readBack(write: Accumulate, path: Path, seeds: readonly Atom[]): Back {
    const { b, primal, adjoints, active } = this.r;
    const mayRepeat = !write.operator && write.values.some((value) => active.has(value)) && mayCollide(write, path);
    const position = () => ravel(b, primal.position(path), primal.tapeShape(path));
    const room = () => b.scratch({ element: "i64", shape: seeds[0].shape }, "which write of a scatter took effect");
    const writers = mayRepeat && this.rewritten(room(), (each) => (each === write ? position() : undefined));
    return () => {
      const place = primal.atoms(write.indices);
      const isKept = writers ? b.primitive("eq", b.index(writers, place), position()) : bool(true);
      write.values.forEach((value, at) => adjoints.add(value, owned(masked(b, isKept, b.index(seeds[at], place)))));
    };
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

  /** Consumes an array, and writes to it at the places of those of the sweep's writes for which there is a value. */
  rewritten(array: Variable, valueFor: (write: Accumulate) => Atom | undefined): Variable {
    const { b, primal } = this.r;
    const { targets, width, sequential } = this.statement.operation;
    const writer: Writer = (write) => {
      const value = valueFor(write);
      if (value) b.accumulate([array], primal.atoms(write.indices), [value]);
    };
    const writers = targets.map((target) => [target, writer] as const);
    return b.sweep({ width: primal.atom(width), targets: [array], sequential }, (index) => {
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
