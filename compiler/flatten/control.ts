/**
 * Flattens branches and loops. Each side of a branch runs for the iterations that take it. A loop runs on the host for
 * as long as any iteration has not finished, as a branch between its body and doing nothing.
 */
import type { LoopParameter } from "../core/builder.ts";
import {
  asArray,
  type Atom,
  type Block,
  bool,
  type Branch,
  constant,
  i64,
  isArray,
  type Loop,
  type Statement,
  type Variable,
} from "../core/ir.ts";
import { plainOperator } from "../core/operators.ts";
import type { Lifted } from "./lifted.ts";
import { partition, type Ragged } from "./segments.ts";

export type LiftBlock = (lifted: Lifted, block: Block) => void;

/** Gives `results` the values of one block in the iterations where the test holds, and of the other in the rest. */
function join(
  lifted: Lifted,
  test: (iteration: Atom) => Atom,
  blocks: readonly Block[],
  results: readonly Variable[],
  lift: LiftBlock,
): void {
  const { b } = lifted;
  const sides = partition(b, lifted.count, test).map((subset, at) => {
    const side = lifted.subset(subset);
    lift(side, blocks[at]);
    return { subset, side, values: blocks[at].results };
  });
  const scalars = results.filter((result) => !isArray(result));
  const empty = scalars.map(({ element, hint }) => b.name(b.scratch({ element, shape: [lifted.count] }), hint));
  const columns = sides.reduce(
    (targets, { subset, side, values }) =>
      b.sweep({ width: subset.count, targets }, (position) => {
        const own = side.valuesAt(
          position,
          values.filter((value) => !isArray(value)),
        );
        own.forEach((value, at) => b.accumulate([targets[at]], [subset.iterationOf(position)], [value]));
        return [];
      }),
    empty,
  );
  scalars.forEach((result, at) => lifted.store(result, columns[at]));
  results.forEach((result, at) => {
    if (!isArray(result)) return;
    const { data, startOf } = lifted.allocate(result, lifted.segments(result.shape));
    const filled = sides.reduce(
      (sofar, { subset, side, values }) =>
        side.copyInto(values[at], { data: sofar, startOf: (position) => startOf(subset.iterationOf(position)) }),
      data,
    );
    lifted.arrays.set(result, { data: filled, startOf });
  });
}

export function liftBranch(lifted: Lifted, { operation, results }: Statement<Branch>, lift: LiftBlock): void {
  const test = (iteration: Atom) => lifted.valuesAt(iteration, [operation.condition])[0];
  join(lifted, test, [operation.whenTrue, operation.whenFalse], results, lift);
}

export function liftLoop(lifted: Lifted, { operation, results }: Statement<Loop>, lift: LiftBlock): void {
  const { b } = lifted;
  const { parameters, initial, counter, body } = operation;
  const names = [...lifted.targets.keys()];

  /** What the host's loop carries: the targets, a column for each parameter, and the data of those that are arrays. */
  const pack = (values: readonly Atom[], ragged: (array: Variable) => Ragged | undefined): Atom[] => {
    const arrays = values.map((value) => (isArray(value) ? ragged(value) : undefined));
    const columns = b.sweep({ width: lifted.count }, (iteration) =>
      values.map((value, at) => arrays[at]?.startOf(iteration) ?? lifted.valuesAt(iteration, [value])[0]),
    );
    return [
      ...lifted.targets.values(),
      ...columns,
      ...arrays.flatMap((array) => (array ? [array.data.shape[0], array.data] : [])),
    ];
  };
  const unpack = (variables: readonly Variable[], carried: readonly Atom[]) => {
    names.forEach((name, at) => lifted.targets.set(name, asArray(carried[at])));
    const data = carried.slice(names.length + variables.length).filter(isArray);
    variables.forEach((variable, at) => {
      const column = asArray(carried[names.length + at]);
      if (!isArray(variable)) return lifted.store(variable, column);
      lifted.arrays.set(variable, {
        data: data[variables.filter(isArray).indexOf(variable)],
        startOf: (iteration) => b.index(column, [iteration]),
      });
    });
  };
  const reduce = (name: "or" | "max", neutral: Atom, value: Atom) => {
    const reductions = [plainOperator(b, name, neutral)];
    return b.sweep({ width: lifted.count, reductions }, (iteration) => lifted.valuesAt(iteration, [value]))[0];
  };
  const anyGoesOn = (values: readonly Atom[]) => (counter ? bool(true) : reduce("or", bool(false), values[0]));

  const start = [anyGoesOn(initial), ...pack(initial, (array) => lifted.copy(array))];
  const firstData = 1 + names.length + parameters.length;
  const types = start.map((value, at): LoopParameter =>
    at >= firstData && isArray(value) ? { element: value.element, shape: [at - 1] } : value,
  );
  const count = counter && reduce("max", constant(counter.count.element, 0n), counter.count);
  const [, ...final] = b.loop({ initial: start, types, count }, ([, ...carried], round) => {
    unpack(parameters, carried);
    if (counter) lifted.scalars.set(counter.index, () => round ?? i64(0));
    const isActive = (iteration: Atom) =>
      counter
        ? b.primitive("lt", ...lifted.valuesAt(iteration, [counter.index, counter.count]))
        : lifted.valuesAt(iteration, [parameters[0]])[0];
    join(lifted, isActive, [body, { statements: [], results: parameters }], results, lift);
    return [anyGoesOn(results), ...pack(results, (array) => lifted.arrays.get(array))];
  });
  unpack(results, final);
}
