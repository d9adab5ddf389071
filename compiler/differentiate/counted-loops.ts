/**
 * Gives a loop a count and parameters of fixed sizes, so that its tape can be allocated before it starts.
 *
 * A trial run finds how often a `while` loop goes round, and how large each array becomes. An array whose size changes
 * is then carried in one that is large enough. `#[bound(n)]` gives the count without a trial. `#[stripmine(k)]` makes a
 * nest of `k` loops, which has tapes of the `k`-th root of the length and runs the body up to `k` times more.
 */
import type { Aliases } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import {
  asArray,
  type Atom,
  constant,
  i64,
  isArray,
  type Loop,
  range,
  scalar,
  type Statement,
  type Variable,
} from "../core/ir.ts";
import type { Rewriter } from "../core/rewrite.ts";
import { writeArray, writesOutside } from "../core/sweeps.ts";
import type { LoopAttribute } from "./library.ts";
import { muted, Replay, withEntries } from "./replay.ts";

type Step = (values: readonly Atom[], index: Atom) => readonly Atom[];

/** With two iterations in each, this many loops cover every count. */
const mostLevels = 63;

/** `substitution` is that of `rewriter`, which copies the body. */
export function countedLoop(
  rewriter: Rewriter,
  substitution: Map<Variable, Atom>,
  statement: Statement<Loop>,
  aliases: Aliases,
  attribute: LoopAttribute | undefined,
): readonly Atom[] {
  const { b } = rewriter;
  const { parameters, initial, counter, body } = statement.operation;
  const sizes = parameters.filter((parameter) => parameters.some(({ shape }) => shape.includes(parameter)));
  const bound = !counter && attribute?.name === "bound" ? i64(attribute.value) : undefined;
  const given = counter ? rewriter.atom(counter.count) : bound;
  const [counted, ...largest] =
    given && sizes.length === 0 ? [] : new Trial(b, substitution).run(statement, sizes, aliases);
  const count = given ?? counted;

  const isPadded = ({ shape }: Variable) => sizes.some((size) => shape.includes(size));
  const shapeWith = ({ shape }: Variable, values: readonly Atom[], among: readonly Atom[]) =>
    shape.map((size) => values[among.indexOf(size)] ?? rewriter.atom(size));
  const corner = (shape: readonly Atom[]) => shape.map((size) => range(i64(0), size));
  const padded = (values: readonly Atom[]) =>
    values.map((value, at) => {
      const type = { element: value.element, shape: shapeWith(parameters[at], largest, sizes) };
      if (!isPadded(parameters[at])) return b.reshape(value, type.shape);
      return writeArray(b, b.scratch(type, "room for an array whose size changes"), corner(value.shape), value);
    });
  const unpadded = (values: readonly Atom[]) =>
    values.map((value, at) =>
      isPadded(parameters[at]) ? b.slice(asArray(value), corner(shapeWith(parameters[at], values, parameters))) : value,
    );
  const step: Step = (values, index) => {
    rewriter.bind(parameters, unpadded(values));
    if (counter) rewriter.bind([counter.index], [index]);
    return padded(rewriter.block(body));
  };

  const levels = attribute?.name === "stripmine" ? Math.min(attribute.value, mostLevels) : 1;
  const whileItHolds: Step = (values, index) => onlyIf(b, values[0], values, () => step(values, index));
  const results = repeat(b, count, levels, padded(rewriter.atoms(initial)), bound ? whileItHolds : step);
  if (bound) b.assert(b.primitive("not", results[0]), ["This loop has not ended after its bound of ", bound, "."]);
  return unpadded(results);
}

const onlyIf = (b: Builder, condition: Atom, values: readonly Atom[], next: () => readonly Atom[]) =>
  b.branch(condition, next, () => values);

function repeat(b: Builder, count: Atom, levels: number, initial: readonly Atom[], step: Step): readonly Atom[] {
  if (levels <= 1) return b.loop({ initial, count }, (values, index) => step(values, index ?? i64(0)));
  const length = b.primitive("max", b.convert("i64", count), i64(0));
  const root = b.primitive("pow", b.convert("f64", length), constant("f64", 1 / levels));
  const side = b.add(b.convert("i64", root), i64(1));
  // `reach` is how many values the digits chosen so far can have without passing the count.
  const reaches = [length];
  while (reaches.length < levels) reaches.unshift(b.divideUp(reaches[0], side));
  const nest = (level: number, start: readonly Atom[], digits: Atom): readonly Atom[] =>
    level === levels
      ? step(start, b.convert(count.element, digits))
      : repeat(b, side, 1, start, (values, digit) => {
          const next = b.add(b.multiply(digits, side), digit);
          return onlyIf(b, b.primitive("lt", next, reaches[level]), values, () => nest(level + 1, values, next));
        });
  return nest(0, initial, i64(0));
}

class Trial extends Replay {
  /** Gives the number of iterations, and the largest value of each size. Nothing outside is changed. */
  run(statement: Statement<Loop>, sizes: readonly Variable[], aliases: Aliases): readonly Atom[] {
    const { b } = this;
    const loop = statement.operation;
    const sizesAmong = (values: readonly Atom[]) => sizes.map((size) => values[loop.parameters.indexOf(size)]);
    const start = loop.initial.map((value) =>
      isArray(value) && aliases.isEverConsumed(value) ? b.copy(this.atom(value)) : value,
    );
    const [count, ...largest] = [i64(0), ...sizes].map(() => b.variable(scalar("i64")));
    const parameters = [...loop.parameters, count, ...largest];
    const iterate = () => {
      const next = this.block(loop.body);
      const larger = sizesAmong(next).map((size, at) => b.primitive("max", this.atom(largest[at]), size));
      return [...next, b.add(this.atom(count), i64(1)), ...larger];
    };
    const outer = writesOutside([statement]).flatMap(({ operation }) => operation.targets);
    return withEntries(this.writers, muted(outer), () =>
      this.loop({ ...loop, parameters, initial: [...start, i64(0), ...sizesAmong(start)] }, parameters, iterate),
    ).slice(loop.parameters.length);
  }
}
