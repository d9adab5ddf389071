/** The one mapper: copies IR through a builder, under a substitution. A pass overrides `rewrite`. */
import { type Builder, define } from "./builder.ts";
import {
  asArray,
  type Atom,
  type Block,
  type Definition,
  type Loop,
  type Operator,
  range,
  type Selection,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
  withSizes,
} from "./ir.ts";

const substituted = (substitution: ReadonlyMap<Variable, Atom>, atom: Atom): Atom =>
  (atom.kind === "variable" && substitution.get(atom)) || atom;

export class Rewriter {
  readonly b: Builder;
  /** A variable that is not here stands for itself, so IR that this builder made can be copied again. */
  protected readonly substitution: Map<Variable, Atom>;

  /** Rewriters that are given the same substitution can take turns on one piece of IR. */
  constructor(b: Builder, substitution = new Map<Variable, Atom>()) {
    this.b = b;
    this.substitution = substitution;
  }

  atom(atom: Atom): Atom {
    return substituted(this.substitution, atom);
  }

  atoms(atoms: readonly Atom[]): Atom[] {
    const { substitution } = this;
    return atoms.map((atom) => substituted(substitution, atom));
  }

  array(array: Variable): Variable {
    return asArray(this.atom(array));
  }

  arrays(arrays: readonly Variable[]): Variable[] {
    return arrays.map((array) => this.array(array));
  }

  selection(selection: Selection): Selection {
    return selection.map((part) =>
      part.kind === "range"
        ? range(this.atom(part.start), this.atom(part.count), this.atom(part.stride))
        : this.atom(part),
    );
  }

  bind(variables: readonly Variable[], values: readonly Atom[]): void {
    const { substitution, b } = this;
    for (let at = 0; at < variables.length; at++)
      substitution.set(variables[at], b.name(values[at], variables[at].hint));
  }

  /** Emits the statements into the builder's current block, and gives the results. */
  block({ statements, results }: Block): readonly Atom[] {
    this.statements(statements);
    return this.atoms(results);
  }

  statements(statements: readonly Statement[]): void {
    for (const statement of statements) this.statement(statement);
  }

  statement(statement: Statement): void {
    const { b } = this;
    const { origin } = b;
    b.origin = statement.origin;
    this.bind(statement.results, this.rewrite(statement));
    b.origin = origin;
  }

  /** Emits what replaces a statement, and gives what stands for its results. */
  protected rewrite(statement: Statement): readonly Atom[] {
    return this.copy(statement);
  }

  apply({ left, right, body }: Operator, a: readonly Atom[], b: readonly Atom[]): readonly Atom[] {
    this.bind(left, a);
    this.bind(right, b);
    return this.block(body);
  }

  operator(operator: Operator): Operator {
    return this.b.operator(this.atoms(operator.neutral), operator.commutative, (a, b) => this.apply(operator, a, b));
  }

  /** One iteration of a sweep. Its rows get the shapes that the statement promises. */
  iteration(statement: Statement<Sweep>, index: Atom): { operands: Atom[]; rows: Atom[] } {
    const { operands, rows, mapped } = sweepParts(statement);
    this.b.noteFused(statement.operation.fused);
    this.bind([statement.operation.index], [index]);
    this.statements(statement.operation.body.statements);
    return {
      operands: this.atoms(operands),
      rows: rows.map((row, at) => this.b.reshape(this.atom(row), this.atoms(mapped[at].shape.slice(1)))),
    };
  }

  /** Copies a loop, keeping only the given parameters. `iterate` emits the body and gives all its results. */
  protected loop(loop: Loop, kept = loop.parameters, iterate = () => this.block(loop.body)): readonly Atom[] {
    const ofKept = (values: readonly Atom[]) => kept.map((parameter) => values[loop.parameters.indexOf(parameter)]);
    const size = (atom: Atom) =>
      atom.kind === "variable" && kept.includes(atom) ? kept.indexOf(atom) : this.atom(atom);
    const options = {
      initial: this.atoms(ofKept(loop.initial)),
      count: loop.counter && this.atom(loop.counter.count),
      types: kept.map(({ element, shape }) => ({ element, shape: shape.map(size) })),
    };
    return this.b.loop(options, (parameters, index) => {
      this.bind(kept, parameters);
      if (loop.counter && index) this.bind([loop.counter.index], [index]);
      return ofKept(iterate());
    });
  }

  protected copy(statement: Statement): readonly Atom[] {
    const { b } = this;
    const { operation: op, results } = statement;
    switch (op.kind) {
      case "primitive":
        return [b.operation(op.name, this.atoms(op.args), results[0].element)];
      case "assert":
        b.assert(this.atom(op.condition), this.message(op.message));
        return [];
      case "index":
        return [b.index(this.array(op.array), this.atoms(op.indices))];
      case "slice":
        return [b.slice(this.array(op.array), this.selection(op.selection))];
      case "permute":
        return [b.permute(this.array(op.array), op.order)];
      case "reshape":
        return [b.reshape(this.array(op.array), this.atoms(op.shape))];
      case "opaque":
        return [b.opaque(this.atom(op.value))];
      case "trace":
        b.append([], { ...op, value: this.atom(op.value) });
        return [];
      case "literal": {
        const row = { element: results[0].element, shape: this.atoms(results[0].shape.slice(1)) };
        return [b.literal(row, this.atoms(op.rows))];
      }
      case "scratch":
        return [b.scratch({ element: results[0].element, shape: this.atoms(op.shape) }, op.reason)];
      case "update":
        return [b.update(this.array(op.array), this.selection(op.selection), this.atom(op.value))];
      case "call":
        return withSizes(b.call(op.callee, this.atoms(op.args.slice(0, op.callee.parameters.length))));
      case "limit":
        return [b.limit(op.name)];
      case "tunable":
        return [b.tunable(op.name, op.initial, op.candidates)];
      case "branch":
        return b.branch(
          this.atom(op.condition),
          () => this.block(op.whenTrue),
          () => this.block(op.whenFalse),
        );
      case "loop":
        return this.loop(op);
      case "sweep": {
        const reductions = op.reductions.map((operator) => this.operator(operator));
        const options = { width: this.atom(op.width), targets: this.arrays(op.targets), reductions };
        return b.sweep({ ...options, sequential: op.sequential }, (index) => {
          const { operands, rows } = this.iteration({ ...statement, operation: op }, index);
          return [...operands, ...rows];
        });
      }
      case "prefix":
        return b.prefix(this.operator(op.operator), this.atoms(op.values), this.atoms(op.initial));
      case "accumulate": {
        const operator = op.operator && this.operator(op.operator);
        b.accumulate(this.arrays(op.targets), this.atoms(op.indices), this.atoms(op.values), operator);
        return [];
      }
      case "kernel": {
        const { space, schedule: old, tunables } = op;
        const schedule =
          old.kind === "blocks" ? { ...old, threads: this.atom(old.threads), teams: this.atom(old.teams) } : old;
        const widths = space.map(({ width }) => this.atom(width));
        return b.kernel(widths, { schedule, tunables, targets: this.arrays(op.targets) }, (indices) => {
          b.noteFused(op.fused);
          space.forEach(({ index }, at) => this.bind([index], [indices[at]]));
          this.block(op.body);
        });
      }
    }
  }

  protected message(parts: readonly (string | Atom)[]): (string | Atom)[] {
    return parts.map((part) => (typeof part === "string" ? part : this.atom(part)));
  }
}

/** Copies a function through a rewriter, into variables numbered afresh. */
export function rewriteDefinition(definition: Definition, start: (b: Builder) => Rewriter): Definition {
  const { signature, origin, parameters, body } = definition;
  return define(signature, origin, (b, values) => {
    const rewriter = start(b);
    rewriter.bind(parameters, withSizes(values));
    return rewriter.block(body).slice(0, signature.results.length);
  });
}
