/**
 * Leaves only operators on scalars, each as small as it can be.
 *
 *   reduce (map2 (+)) zeros rows        =>    map sum (transpose rows)
 *   hist (map2 (+)) zeros k is rows     =>    a histogram of the elements
 *   reduce (\(a, b) (c, d) -> (a + c, max b d))    =>    two reductions in one sweep
 *
 * An operator on arrays that is not element by element runs in a sequential loop.
 */
import type { Builder } from "../core/builder.ts";
import {
  type Accumulate,
  asArray,
  type Atom,
  type Definition,
  i64,
  is,
  type Operator,
  perOperator,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
} from "../core/ir.ts";
import { worksOnArrays } from "../core/operators.ts";
import { isMap, operatorsOf, prefixOf, writeArray, writeElements, writesOutside } from "../core/sweeps.ts";
import { backwardSlice, canFail, contains, freeInBlock, operandsOf, someStatement } from "../core/traverse.ts";
import { isCpu } from "../program-map.ts";
import { eachDefinition, type Pass, type PassContext, rewritten } from "./pass.ts";
import { Simplifier } from "./simplify.ts";
import { outerIndex } from "./uses.ts";

export const scalariseOperators: Pass = {
  name: "scalarise-operators",
  stage: "parallel",
  run: (program, context) =>
    eachDefinition(program, (definition) => {
      const once = (each: Definition) => rewritten(each, (b) => new Scalariser(b, context));
      // The second time round, sweeps that turned out to read their targets are made sequential.
      const first = once(definition);
      return contains(first.body.statements, "opaque") ? once(first) : first;
    }),
};

/** An operator on part of a tuple, and the positions of that part. */
interface Component {
  readonly operator: Operator;
  readonly positions: readonly number[];
}

/** The parts of an operator's tuple that do not depend on each other. */
function componentsOf(operator: Operator): Component[] {
  const { neutral, left, right, body } = operator;
  const all = neutral.map((_, at) => at);
  if (all.length === 1 || canFail(body.statements)) return [{ operator, positions: all }];
  const part = (positions: readonly number[]): Operator => {
    const pick = <Item>(items: readonly Item[]) => positions.map((at) => items[at]);
    const results = pick(body.results);
    const statements = backwardSlice(body.statements, results);
    return { ...operator, neutral: pick(neutral), left: pick(left), right: pick(right), body: { statements, results } };
  };
  let groups = all.map((at) => [at]);
  for (const at of all) {
    const free = freeInBlock(part([at]).body);
    const isLinked = (group: number[]) =>
      group.some((other) => other === at || free.has(left[other]) || free.has(right[other]));
    groups = [...groups.filter((group) => !isLinked(group)), groups.filter(isLinked).flat()];
  }
  return groups.map((positions) => ({ operator: part(positions), positions }));
}

/** The map that is an operator's whole body, if it combines its arguments row by row, all in the same way. */
function rowWise({ left, right, body }: Operator): Statement<Sweep> | undefined {
  const [map] = body.statements;
  if (
    body.statements.length !== 1 ||
    !isMap(map) ||
    !body.results.every((result) => map.results.some((own) => own === result))
  )
    return undefined;
  const parameters = new Set<Atom>([...left, ...right]);
  const { index } = map.operation;
  const isOther = (atoms: readonly Atom[]) => atoms.some((atom) => atom === index || parameters.has(atom));
  const looksElsewhere = ({ operation }: Statement) => {
    const operands = operandsOf(operation);
    return parameters.has(operands[0]) && outerIndex(operation) === index
      ? isOther(operands.slice(2))
      : isOther(operands);
  };
  return someStatement(map.operation.body.statements, looksElsewhere) || isOther(map.operation.body.results)
    ? undefined
    : map;
}

/** Copies what follows row-wise operators down to their scalars, or else to sequential code. */
class Scalariser extends Simplifier {
  private readonly context: PassContext;

  constructor(b: Builder, context: PassContext) {
    super(b);
    this.context = context;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op } = statement;
    if (is(statement, "sweep")) return this.sweep(statement);
    if (op.kind !== "accumulate" || !op.operator) return super.rewrite(statement);
    const written = {
      ...op,
      targets: this.arrays(op.targets),
      indices: this.atoms(op.indices),
      values: this.atoms(op.values),
    };
    this.combine(written, op.operator);
    return [];
  }

  /** The operator that a row-wise one applies to the rows at one index. */
  private rowOperator(operator: Operator, map: Statement<Sweep>, index: Atom): Operator {
    const { b } = this;
    const neutral = operator.neutral.map((array) => b.index(this.atom(array), [index]));
    return b.operator(neutral, operator.commutative, (left, right) => {
      const rows = [...left, ...right];
      [...operator.left, ...operator.right].forEach((parameter, at) => this.rows.set(parameter, rows[at]));
      const iteration = this.iteration(map, index);
      return operator.body.results.map((result) => iteration.rows[map.results.findIndex((own) => own === result)]);
    });
  }

  private combine({ targets, indices, values }: Accumulate, whole: Operator): void {
    const { b } = this;
    for (const { operator, positions } of componentsOf(whole)) {
      const own = { targets: positions.map((at) => targets[at]), values: positions.map((at) => values[at]) };
      const map = worksOnArrays(operator) ? rowWise(operator) : undefined;
      if (!worksOnArrays(operator)) b.accumulate(own.targets, indices, own.values, this.operator(operator));
      else if (map) {
        b.sweep({ width: own.values[0].shape[0] }, (index) => {
          const rows = own.values.map((value) => b.index(value, [index]));
          const inner = this.rowOperator(operator, map, index);
          this.combine(
            { kind: "accumulate", targets: own.targets, indices: [...indices, index], values: rows, operator: inner },
            inner,
          );
          return [];
        });
      } else this.combineInTurn(own.targets, indices, own.values, operator);
    }
  }

  /** Reads the targets, which is right because every sweep around this write is made sequential. */
  private combineInTurn(targets: Variable[], indices: readonly Atom[], values: Atom[], operator: Operator): void {
    const { b } = this;
    const before = targets.map((target) => b.index(b.opaque(target), indices));
    const after = this.apply(operator, before, values).map((value) => b.copy(value));
    after.forEach((value, at) => writeElements(b, targets[at], indices, value));
  }

  private sweep(statement: Statement<Sweep>): readonly Atom[] {
    const { operation } = statement;
    const written = writesOutside([statement], true).flatMap((write) => write.operation.targets);
    const needsTurns = someStatement(
      [statement],
      (inner) => is(inner, "opaque") && written.some((target) => target === inner.operation.value),
    );
    const sweep = { ...statement, operation: { ...operation, sequential: operation.sequential || needsTurns } };
    const operators = operatorsOf(operation);
    if (!operators.some(worksOnArrays)) return this.withSmallReductions(sweep);
    const [only] = operators;
    const map = operators.length === 1 && isBare(statement) ? rowWise(only) : undefined;
    if (map) return this.interchanged(sweep, only, map);
    this.context.remark(statement.origin, false, "runs as a loop: its operator works on whole arrays");
    return this.asLoop(sweep);
  }

  private withSmallReductions(statement: Statement<Sweep>): readonly Atom[] {
    const { operation } = statement;
    const { updated, reduced, mapped, operands, rows } = sweepParts(statement);
    const positions = perOperator(operation.reductions, [...reduced.keys()]);
    const components = operation.reductions.map(componentsOf);
    const order = components.flatMap((parts, at) =>
      parts.flatMap((part) => part.positions.map((within) => positions[at][within])),
    );
    const results = [...updated, ...order.map((at) => reduced[at]), ...mapped];
    const body = { statements: operation.body.statements, results: [...order.map((at) => operands[at]), ...rows] };
    const reductions = components.flat().map((part) => part.operator);
    this.bind(results, this.copy({ ...statement, results, operation: { ...operation, reductions, body } }));
    return this.atoms(statement.results);
  }

  /** Stores the operands, then reduces or scans each column. A CPU scans them where they are. */
  private interchanged(statement: Statement<Sweep>, operator: Operator, map: Statement<Sweep>): readonly Atom[] {
    const { b } = this;
    const { index, body, sequential } = statement.operation;
    const prefix = prefixOf(statement.operation);
    const width = this.atom(statement.operation.width);
    const operands = b.sweep({ width, sequential }, (i) => {
      this.bind([index], [i]);
      this.statements(body.statements.filter((each) => each !== prefix));
      const values = this.atoms(prefix?.operation.values ?? body.results);
      return values.map((value, at) => b.copy(b.reshape(value, this.atoms(operator.neutral[at].shape))));
    });
    const inOrder = (arrays: readonly Atom[]) =>
      body.results.map((row) => asArray(arrays[prefix!.results.indexOf(asArray(row))]));
    if (prefix && isCpu(this.context.backend)) {
      this.context.remark(statement.origin, true, "takes its rows in turn, as a CPU is slow to walk down columns");
      const step = (arrays: Variable[], i: Atom = i64(0)) => this.withNextRow(arrays, [i], operator);
      return inOrder(b.loop({ initial: operands, count: b.subtract(width, i64(1)) }, step));
    }
    const columns = b.sweep({ width: operands[0].shape[1], sequential }, (j) => {
      const inner = this.rowOperator(operator, map, j);
      const column = b.block(false, () =>
        b.sweep({ width, sequential, reductions: prefix ? [] : [inner] }, (i) => {
          const values = operands.map((array) => b.index(array, [i, j]));
          return prefix ? b.prefix(inner, values) : values;
        }),
      );
      return this.block(column);
    });
    return prefix ? inOrder(columns).map((array) => b.permute(array, [1, 0])) : columns;
  }

  /** Combines what the arrays hold at `place` into the same place of the row after it. */
  private withNextRow(arrays: readonly Variable[], place: readonly Atom[], operator: Operator): readonly Atom[] {
    const { b } = this;
    const map = worksOnArrays(operator) ? rowWise(operator) : undefined;
    if (map)
      return b.loop({ initial: arrays, count: arrays[0].shape[place.length] }, (inner, j: Atom = i64(0)) =>
        this.withNextRow(inner, [...place, j], this.rowOperator(operator, map, j)),
      );
    const next = [b.add(place[0], i64(1)), ...place.slice(1)];
    const read = (indices: readonly Atom[]) => arrays.map((array) => b.index(array, indices));
    const values = this.apply(operator, read(place), read(next)).map((value) => b.copy(value));
    return values.map((value, at) => writeArray(b, arrays[at], next, value));
  }

  private asLoop(statement: Statement<Sweep>): readonly Atom[] {
    const { b } = this;
    const { index, width, targets, reductions, body } = statement.operation;
    const { mapped, operands, rows } = sweepParts(statement);
    const prefix = prefixOf(statement.operation);
    const run = () => {
      const empty = mapped.map(({ element, shape }) => b.scratch({ element, shape: this.atoms(shape) }));
      const carried = [...reductions.flatMap(({ neutral }) => neutral), ...(prefix?.operation.initial ?? [])];
      const initial = [...carried.map((value) => b.copy(this.atom(value))), ...empty];
      const results = b.loop({ initial, count: this.atom(width) }, (parameters, counter) => {
        const i = counter ?? i64(0);
        this.bind([index], [i]);
        for (const inner of body.statements) {
          if (inner !== prefix) this.statement(inner);
          else {
            const before = parameters.slice(operands.length, carried.length);
            this.bind(
              prefix.results,
              this.apply(prefix.operation.operator, before, this.atoms(prefix.operation.values)),
            );
          }
        }
        const sofar = perOperator(reductions, parameters);
        const values = perOperator(reductions, this.atoms(operands));
        const next = [
          ...reductions.flatMap((operator, at) => this.apply(operator, sofar[at], values[at])),
          ...this.atoms(prefix?.results ?? []),
          ...rows.map((row, at) => writeArray(b, parameters[carried.length + at], [i], this.atom(row))),
        ];
        return next.map((value, at) => b.reshape(value, initial[at].shape));
      });
      return [...results.slice(0, operands.length), ...results.slice(carried.length)];
    };
    if (targets.length === 0) return run();
    const results = b.sweep({ width: i64(1), targets: this.arrays(targets), sequential: true }, run);
    return results.map((result, at) => (at < targets.length ? result : b.index(result, [i64(0)])));
  }
}

/** Whether the sweep does nothing but reduce, or nothing but scan. */
function isBare(statement: Statement<Sweep>): boolean {
  const prefix = prefixOf(statement.operation);
  const { rows } = sweepParts(statement);
  if (writesOutside([statement], true).length > 0) return false;
  if (!prefix) return rows.length === 0;
  return (
    statement.operation.body.statements.at(-1) === prefix &&
    rows.every((row) => prefix.results.some((own) => own === row))
  );
}
