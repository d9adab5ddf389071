/**
 * The only way to make IR. It folds constants, shares common subexpressions, drops assertions that it can prove, and
 * sees through views, so that copying a function through a builder simplifies it.
 */
import { isFloat, type PrimitiveType } from "../syntax/primitive-types.ts";
import { fold } from "./fold.ts";
import {
  asArray,
  type Atom,
  type Block,
  bool,
  type Definition,
  type DeviceLimit,
  type Dimension,
  i64,
  isArray,
  isConstant,
  type Kernel,
  type Operator,
  type Origin,
  range,
  sameAtom,
  sameAtoms,
  scalar,
  selectedShape,
  type Selection,
  type Signature,
  type Type,
  type ValueKind,
  type Variable,
  withSizes,
} from "./ir.ts";
import * as P from "./polynomial.ts";
import { type PrimitiveName, resultType } from "./primitives.ts";
import { Scopes } from "./scopes.ts";
import { operandsOf } from "./traverse.ts";

export interface SweepOptions {
  readonly width: Atom;
  readonly targets?: readonly Variable[];
  readonly reductions?: readonly Operator[];
  readonly sequential?: boolean;
}

/** The type of a loop parameter. A number in the shape is the position of the parameter that holds that size. */
export interface LoopParameter {
  readonly element: PrimitiveType;
  readonly shape: readonly (Atom | number)[];
}

const commutative = new Set<PrimitiveName>(["add", "mul", "min", "max", "and", "or", "xor", "eq", "ne"]);

/** Cheaper to compute on both sides of a branch than to branch. */
const cheap = new Set<PrimitiveName>([...commutative, "sub", "neg", "not", "lt", "le", "shl", "shr", "select"]);
const mostSpeculated = 4;

/** The operands of a commutative operation, in the order that they have whichever way it is written. */
const inOrder = (args: readonly Atom[]): readonly Atom[] =>
  args[1].kind === "variable" && (args[0].kind === "constant" || args[0].id > args[1].id) ? [args[1], args[0]] : args;

export class Builder extends Scopes {
  /** The expressions fused so far into the sweep or kernel under construction. */
  private fused = new Set<Origin>();

  // Scalars

  primitive(name: Exclude<PrimitiveName, "convert" | "bitcast">, ...args: Atom[]): Atom {
    const types = args.map((arg) => arg.element);
    return this.operation(name, args, resultType(name, types));
  }

  convert(to: PrimitiveType, value: Atom): Atom {
    return this.operation("convert", [value], to);
  }

  /** Any scalar operation, given its result type. */
  operation(name: PrimitiveName, given: readonly Atom[], type: PrimitiveType): Atom {
    const args = given[0].element === "bool" ? given.map((arg) => this.decided(arg)) : given;
    const folded = fold(this, name, args, type);
    if (folded) return folded;
    const polynomial = this.definitions.expand(name, args);
    const value = polynomial && P.asInteger(polynomial);
    if (value !== undefined) return i64(value);
    const same = polynomial && P.asVariable(polynomial);
    if (same) return same;
    const label = name === "convert" || name === "bitcast" ? name + type : name;
    const key = polynomial
      ? this.available.sum(polynomial)
      : this.available.operation(label, commutative.has(name) ? inOrder(args) : args);
    return this.decided(
      this.emitOnce(key, { kind: "primitive", name, args }, scalar(type), this.scalarDepth(args, type)),
    );
  }

  add(a: Atom, b: Atom): Atom {
    return this.primitive("add", a, b);
  }

  subtract(a: Atom, b: Atom): Atom {
    return this.primitive("sub", a, b);
  }

  multiply(...factors: Atom[]): Atom {
    return factors.reduce((product, factor) => this.primitive("mul", product, factor), i64(1));
  }

  /** How many parts cover a total. Neither is negative. */
  divideUp(total: Atom, part: Atom): Atom {
    return this.primitive("quot", this.add(total, this.subtract(part, i64(1))), part);
  }

  all(...conditions: Atom[]): Atom {
    return conditions.reduce((all, condition) => this.primitive("and", all, condition), bool(true));
  }

  /** Whether each index lies within the matching dimension. */
  inBounds(indices: readonly Atom[], shape: readonly Atom[]): Atom {
    const inside = (index: Atom, at: number) =>
      this.all(this.primitive("le", i64(0), index), this.primitive("lt", index, shape[at]));
    return this.all(...indices.map(inside));
  }

  assert(given: Atom, message: readonly (string | Atom)[]): void {
    const condition = this.decided(given);
    if (isConstant(condition, true)) return;
    this.append([], { kind: "assert", condition, message });
    this.facts.assume(condition, true);
  }

  opaque(value: Atom): Variable {
    return this.emit({ kind: "opaque", value }, value);
  }

  limit(name: DeviceLimit): Variable {
    const limit = this.emitOnce(
      this.available.operation(`limit ${name}`, []),
      { kind: "limit", name },
      scalar("i64"),
      0,
    );
    return this.name(limit, name);
  }

  tunable(name: string, initial: number, candidates?: readonly number[]): Variable {
    const key = this.available.operation(`tunable ${name}`, []);
    const tunable = this.emitOnce(key, { kind: "tunable", name, initial, candidates }, scalar("i64"), 0);
    return this.name(tunable, name.slice(name.lastIndexOf(".") + 1));
  }

  private decided(atom: Atom): Atom {
    const truth = atom.element === "bool" ? this.facts.truthOf(atom) : undefined;
    return truth === undefined ? atom : bool(truth);
  }

  // Arrays

  /** An element, or with fewer indices than dimensions a view of a row. With none, the value itself. Unchecked. */
  index(value: Atom, indices: readonly Atom[]): Atom {
    if (indices.length === 0) return value;
    const array = asArray(value);
    if (indices.length < array.shape.length) return this.slice(array, indices);
    return (
      this.knownElement(array, indices) ??
      this.emitOnce(
        this.available.operation("index", [array, ...indices]),
        { kind: "index", array, indices },
        scalar(array.element),
      )
    );
  }

  private knownElement(array: Variable, indices: readonly Atom[]): Atom | undefined {
    const statement = this.definitions.statement(array);
    const operation = statement?.operation;
    switch (operation?.kind) {
      case "slice":
      case "permute":
      case "reshape": {
        const inner = this.throughView(array, indices);
        return inner && this.slice(operation.array, inner);
      }
      case "literal":
        return indices.length === 1 && indices[0].kind === "constant"
          ? operation.rows[Number(indices[0].value)]
          : undefined;
      case "update":
        return operation.selection.every((part, at) => part.kind !== "range" && sameAtom(part, indices[at]))
          ? operation.value
          : undefined;
      case "sweep": {
        const position = statement?.results.indexOf(array) ?? 0;
        const row = operation.body.results[position - operation.targets.length];
        if (!row || operation.reductions.length > 0 || isArray(row)) return undefined;
        return row === operation.index ? indices[0] : this.depthOf(row) <= this.depthOf(array) ? row : undefined;
      }
      default:
        return undefined;
    }
  }

  /** What a full selection from a view selects from the array that it looks at, where that needs no division. */
  private throughView(view: Variable, selection: Selection): Selection | undefined {
    const operation = this.definitions.operation(view);
    if (operation?.kind === "slice") {
      let next = 0;
      return operation.selection.map((outer) => {
        if (outer.kind !== "range") return outer;
        const inner = selection[next++];
        const at = (index: Atom) => this.add(outer.start, this.multiply(index, outer.stride));
        return inner.kind === "range"
          ? range(at(inner.start), inner.count, this.multiply(inner.stride, outer.stride))
          : at(inner);
      });
    }
    const indices = selection.filter((part) => part.kind !== "range");
    if (operation?.kind === "permute" && selection.length - indices.length <= 1) {
      return operation.order.map((_, dimension) => selection[operation.order.indexOf(dimension)]);
    }
    if (operation?.kind !== "reshape") return undefined;
    const from = operation.array.shape;
    const joined = view.shape.length - from.length + 1;
    if (joined === 1) return selection;
    if (joined < 2 || indices.length < selection.length || !sameAtoms(from.slice(1), view.shape.slice(joined))) {
      return undefined;
    }
    const flat = indices
      .slice(0, joined)
      .reduce((sum, index, at) => this.add(this.multiply(sum, view.shape[at]), index));
    return [flat, ...indices.slice(joined)];
  }

  /** A view, or an element if no range is left. Dimensions past the selection are taken whole. Unchecked. */
  slice(array: Variable, partial: Selection): Atom {
    const selection = this.completed(array, partial);
    const indices = selection.filter((part) => part.kind !== "range");
    if (indices.length === selection.length) return this.index(array, indices);
    if (selection.every((part, at) => isWhole(part, array.shape[at]))) return array;
    const inner = this.throughView(array, selection);
    const viewed = this.definitions.operation(array);
    if (inner && viewed && "array" in viewed) return this.slice(viewed.array, inner);
    const operation = { kind: "slice", array, selection } as const;
    const key = this.available.operation(selection.map(({ kind }) => kind === "range").join(), operandsOf(operation));
    const type = { element: array.element, shape: selectedShape(selection) };
    return this.emitOnce(key, operation, type);
  }

  private completed(array: Variable, partial: Selection): Selection {
    return array.shape.map((size, at) => partial[at] ?? range(i64(0), size));
  }

  /** Dimensions past `partial` stay where they are. */
  permute(array: Variable, partial: readonly number[]): Variable {
    const order = array.shape.map((_, at) => partial[at] ?? at);
    if (order.every((dimension, at) => dimension === at)) return array;
    const viewed = this.definitions.operation(array);
    if (viewed?.kind === "permute") {
      const composed = order.map((dimension) => viewed.order[dimension]);
      return this.permute(viewed.array, composed);
    }
    const type = { element: array.element, shape: order.map((dimension) => array.shape[dimension]) };
    return this.emitOnce(this.available.operation(order.join(), [array]), { kind: "permute", array, order }, type);
  }

  /**
   * The same elements in row-major order, in a shape of the same total size. With the rank unchanged it is a size
   * coercion, and each dimension must be equal to the old one at run time. Unchecked; a scalar stays as it is.
   */
  reshape(value: Atom, shape: readonly Atom[]): Atom {
    if (sameAtoms(value.shape, shape)) return value;
    const array = asArray(value);
    const viewed = this.definitions.operation(array);
    if (viewed?.kind === "reshape") {
      const before = viewed.array.shape;
      const isCoercion = (other: readonly Atom[]) => other.length === array.shape.length;
      if (before.length !== shape.length || sameAtoms(before, shape) || (isCoercion(before) && isCoercion(shape))) {
        return this.reshape(viewed.array, shape);
      }
    }
    const type = { element: array.element, shape };
    return this.emitOnce(
      this.available.operation("reshape", [array, ...shape]),
      { kind: "reshape", array, shape },
      type,
    );
  }

  /** An array of the given rows, each of type `row`. */
  literal(row: Type, rows: readonly Atom[]): Variable {
    const shape = [i64(rows.length), ...row.shape];
    if (rows.length === 0) return this.scratch({ element: row.element, shape });
    const constants = rows.map((atom) => (isArray(atom) ? this.constantElements(atom) : undefined));
    if (constants.every((elements) => elements !== undefined)) {
      return asArray(this.reshape(this.literal(scalar(row.element), constants.flat()), shape));
    }
    return this.emit({ kind: "literal", rows }, { element: row.element, shape });
  }

  private constantElements(array: Variable): readonly Atom[] | undefined {
    const operation = this.definitions.operation(array);
    if (operation?.kind === "reshape") return this.constantElements(operation.array);
    return operation?.kind === "literal" && operation.rows.every((row) => row.kind === "constant")
      ? operation.rows
      : undefined;
  }

  scratch(type: Type, reason?: string): Variable {
    return this.emit({ kind: "scratch", shape: type.shape, reason }, type);
  }

  /** Consumes the array. Dimensions past the selection are replaced whole. Unchecked. */
  update(array: Variable, partial: Selection, value: Atom): Variable {
    return this.emit({ kind: "update", array, selection: this.completed(array, partial), value }, array);
  }

  /** A new array with the same contents. A scalar stays as it is. */
  copy(value: Atom): Atom {
    return this.tabulate(value.shape, (indices) => [this.index(value, indices)])[0];
  }

  // Parallelism

  /** A nest of mapping sweeps. */
  tabulate(shape: readonly Atom[], build: (indices: Atom[]) => readonly Atom[]): readonly Atom[] {
    const nest = (indices: Atom[]): readonly Atom[] =>
      indices.length === shape.length
        ? build(indices)
        : this.sweep({ width: shape[indices.length] }, (index) => nest([...indices, index]));
    return nest([]);
  }

  /** See `Sweep`. The width is not negative, and the shape of each row must be visible outside: see `depthOf`. */
  sweep(options: SweepOptions, build: (index: Variable) => readonly Atom[]): Variable[] {
    const { width, targets = [], reductions = [], sequential = false } = options;
    const { space, body, fused } = this.iterations([width], ([index]) => build(index));
    const reduced = reductions.flatMap((operator) => operator.neutral);
    const mapped = body.results.slice(reduced.length).map(({ element, shape }) => {
      if (shape.some((size) => this.depthOf(size) > this.depth)) throw new Error("a sweep's rows differ in size");
      return { element, shape: [width, ...shape] };
    });
    const results = [...targets, ...reduced, ...mapped].map((type) => this.variable(type));
    this.append(results, { kind: "sweep", ...space[0], targets, reductions, body, sequential, fused });
    return results;
  }

  kernel(
    widths: readonly Atom[],
    options: Pick<Kernel, "schedule" | "targets" | "tunables">,
    build: (indices: Variable[]) => void,
  ): Variable[] {
    const { schedule, targets, tunables } = options;
    const parts = this.iterations(widths, (indices) => {
      build(indices);
      return [];
    });
    const results = targets.map((target) => this.variable(target, target.hint));
    this.append(results, { kind: "kernel", schedule, targets, tunables, ...parts });
    return results;
  }

  /** The body of a nest of loops, not yet part of any statement. */
  iterations(widths: readonly Atom[], build: (indices: Variable[]) => readonly Atom[]) {
    const space: Dimension[] = [];
    const outer = this.fused;
    const fused = (this.fused = new Set<Origin>());
    const body = this.block(true, () => {
      for (const width of widths) {
        const index = this.variable(scalar("i64"));
        this.facts.assumeIndex(index, width);
        space.push({ index, width });
      }
      return build(space.map(({ index }) => index));
    });
    this.fused = outer;
    return { space, body, fused: [...fused] };
  }

  /** Records that the sweep or kernel under construction also does the work of these expressions. */
  noteFused(origins: readonly Origin[]): void {
    for (const origin of origins) this.fused.add(origin);
  }

  /** Sums, products, extremes and the like are found to commute without being declared to. */
  operator(
    neutral: readonly Atom[],
    declaredCommutative: boolean,
    build: (left: Variable[], right: Variable[]) => readonly Atom[],
  ): Operator {
    let left: Variable[] = [];
    let right: Variable[] = [];
    const body = this.block(true, () => {
      left = neutral.map((type) => this.variable(type));
      right = neutral.map((type) => this.variable(type));
      return build(left, right).map((result, at) => this.reshape(result, neutral[at].shape));
    });
    const commutes = (result: Atom, at: number) => {
      const operation = this.definitions.operation(result);
      const joins = (args: readonly Atom[]) => args.includes(left[at]) && args.includes(right[at]);
      return operation?.kind === "primitive" && commutative.has(operation.name) && joins(operation.args);
    };
    return { neutral, commutative: declaredCommutative || body.results.every(commutes), left, right, body };
  }

  /** See `Prefix`. Only directly in the body of a sweep. */
  prefix(operator: Operator, values: readonly Atom[], initial = operator.neutral): Variable[] {
    const results = operator.neutral.map((type) => this.variable(type));
    this.append(results, { kind: "prefix", operator, initial, values });
    return results;
  }

  /** See `Accumulate`. Unchecked: put it under a branch to ignore indices that are out of bounds. */
  accumulate(targets: readonly Variable[], indices: readonly Atom[], values: readonly Atom[], operator?: Operator) {
    this.append([], { kind: "accumulate", targets, indices, values, operator });
  }

  // Control flow

  /** Where the two sides give arrays of different sizes, the result's size is a new variable. */
  branch(given: Atom, ifTrue: () => readonly Atom[], ifFalse: () => readonly Atom[]): readonly Atom[] {
    const condition = this.decided(given);
    if (condition.kind === "constant") return condition.value ? ifTrue() : ifFalse();
    const [yes, no] = [ifTrue, ifFalse].map((build, side) =>
      this.block(false, () => {
        this.facts.assume(condition, side === 0);
        return build();
      }),
    );
    if (isSpeculable(yes) && isSpeculable(no)) {
      for (const { results, operation } of [...yes.statements, ...no.statements]) this.append(results, operation);
      return yes.results.map((result, at) => this.primitive("select", condition, result, no.results[at]));
    }
    const joined: { yes: Atom; no: Atom; result: Variable }[] = [];
    const join = (a: Atom, b: Atom): Atom => {
      if (sameAtom(a, b)) return a;
      const known = isArray(a) ? undefined : joined.find((pair) => sameAtom(pair.yes, a) && sameAtom(pair.no, b));
      if (known) return known.result;
      const shape = a.shape.map((size, at) => join(size, b.shape[at]));
      joined.push({ yes: a, no: b, result: this.variable({ element: a.element, shape }) });
      return joined[joined.length - 1].result;
    };
    const values = yes.results.map((result, at) => join(result, no.results[at]));
    const whenTrue = { statements: yes.statements, results: joined.map((pair) => pair.yes) };
    const whenFalse = { statements: no.statements, results: joined.map((pair) => pair.no) };
    const results = joined.map((pair) => pair.result);
    this.append(results, { kind: "branch", condition, whenTrue, whenFalse });
    return values;
  }

  /** Runs `build` only where the condition holds. */
  when(condition: Atom, build: () => void): void {
    const effects = () => {
      build();
      return [];
    };
    this.branch(condition, effects, () => []);
  }

  /**
   * See `Loop`. Without a count it is a `while` loop, and the first parameter is its condition.
   * Parameters have the types of their initial values unless `types` says otherwise.
   */
  loop(
    options: { readonly initial: readonly Atom[]; readonly count?: Atom; readonly types?: readonly LoopParameter[] },
    build: (parameters: Variable[], index: Variable | undefined) => readonly Atom[],
  ): readonly Atom[] {
    const { initial, count, types = initial } = options;
    if (count ? count.kind === "constant" && BigInt(count.value) <= 0n : isConstant(initial[0], false)) return initial;
    let parameters: Variable[] = [];
    let index: Variable | undefined;
    const body = this.block(true, () => {
      parameters = this.dependentVariables(types);
      if (count) this.facts.assumeIndex((index = this.variable(scalar(count.element))), count);
      return build(parameters, index);
    });
    const results = this.dependentVariables(types);
    const counter = count && index && { index, count };
    this.append(results, { kind: "loop", parameters, initial, counter, body });
    return results;
  }

  private dependentVariables(types: readonly LoopParameter[]): Variable[] {
    const scalars = types.map(({ element, shape }) =>
      shape.length === 0 ? this.variable(scalar(element)) : undefined,
    );
    const size = (part: Atom | number): Atom => {
      const atom = typeof part === "number" ? scalars[part] : part;
      if (!atom) throw new Error("an array was used as a size");
      return atom;
    };
    return types.map(({ element, shape }, at) => scalars[at] ?? this.variable({ element, shape: shape.map(size) }));
  }

  /** Takes and gives the values alone. Every dimension of a result is a new variable. */
  call(callee: Signature, args: readonly Atom[]): Variable[] {
    const results = this.sizedVariables(callee.results);
    this.append(withSizes(results).map(asArray), { kind: "call", callee, args: withSizes(args) });
    return results;
  }

  sizedVariables(kinds: readonly ValueKind[]): Variable[] {
    return kinds.map(({ element, rank }) => {
      const shape = Array.from({ length: rank }, () => this.variable(scalar("i64")));
      return this.variable({ element, shape });
    });
  }
}

/** Builds a function, with a builder of its own. `build` takes and gives the values alone, without their sizes. */
export function define(
  signature: Signature,
  origin: Origin,
  build: (b: Builder, parameters: Variable[]) => readonly Atom[],
): Definition {
  const b = new Builder(origin);
  const values = b.sizedVariables(signature.parameters);
  const body = b.finish(withSizes(build(b, values)));
  return { signature, parameters: withSizes(values).map(asArray), body, origin };
}

function isWhole(part: Selection[number], size: Atom): boolean {
  return (
    part.kind === "range" && isConstant(part.start, 0n) && isConstant(part.stride, 1n) && sameAtom(part.count, size)
  );
}

function isSpeculable({ statements, results }: Block): boolean {
  const isCheap = ({ operation }: Block["statements"][number]) =>
    operation.kind === "primitive" &&
    (cheap.has(operation.name) || (operation.name === "convert" && !isFloat(operation.args[0].element)));
  return statements.length <= mostSpeculated && statements.every(isCheap) && !results.some(isArray);
}
