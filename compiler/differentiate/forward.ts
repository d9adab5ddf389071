/**
 * Forward mode: beside each active value goes its tangent, through the same loops, branches and sweeps.
 *
 *   y = x * x    =>    y = x * x;  y' = x' * x + x' * x
 *
 * An operator is lifted to pairs of a value and its tangent, which keeps it associative.
 */
import type { Builder } from "../core/builder.ts";
import {
  type Accumulate,
  asArray,
  type Atom,
  type Block,
  type Definition,
  is,
  type Loop,
  type Operator,
  perOperator,
  sameAtoms,
  type Signature,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
  withSizes,
} from "../core/ir.ts";
import { worksOnArrays } from "../core/operators.ts";
import { Rewriter } from "../core/rewrite.ts";
import { prefixOf } from "../core/sweeps.ts";
import { someStatement } from "../core/traverse.ts";
import { activeVariables } from "./activity.ts";
import { chosen, type Library, spread } from "./library.ts";
import { zeros } from "./linear.ts";
import { differentiableArguments, tangentOf } from "./partials.ts";

/** Emits a function's body. Gives its results and then their tangents. An argument without a tangent is constant. */
export function jvp(
  b: Builder,
  library: Library,
  { signature, parameters, body }: Definition,
  args: readonly Atom[],
  tangents: readonly (Atom | undefined)[],
): Atom[] {
  const inputs = parameters.filter((_, at) => tangents[at]);
  const outputs = body.results.slice(0, signature.results.length);
  const forward = new Forward(b, library, activeVariables(body, inputs, outputs));
  forward.bind(parameters, withSizes(args));
  tangents.forEach((tangent, at) => tangent && forward.tangents.set(parameters[at], tangent));
  forward.statements(body.statements);
  return [...forward.atoms(outputs), ...outputs.map((output) => forward.tangent(output))];
}

/** Where two operands tie, the order decides whose tangent is kept. */
const canTie = ({ body }: Operator): boolean =>
  someStatement(
    body.statements,
    ({ operation: op }) =>
      op.kind === "branch" || (op.kind === "primitive" && ["select", "min", "max"].includes(op.name)),
  );

class Forward extends Rewriter {
  readonly tangents = new Map<Atom, Atom>();
  /** For the targets of the enclosing sweeps. */
  private readonly tangentTargets = new Map<Variable, Variable | undefined>();
  /** Operators on arrays are lifted ahead of their sweeps, which is where their neutral elements belong. */
  private readonly scans = new Map<Statement, Operator>();
  private readonly library: Library;
  private readonly active: ReadonlySet<Atom>;

  constructor(b: Builder, library: Library, active: ReadonlySet<Atom>) {
    super(b);
    this.library = library;
    this.active = active;
  }

  tangent(atom: Atom): Atom {
    const [primal, tangent] = [this.atom(atom), this.tangents.get(atom)];
    return tangent ? this.b.reshape(tangent, primal.shape) : zeros(this.b, primal);
  }

  /** Those of the items that stand where `variables` has an active one. */
  private whereActive<Item>(variables: readonly Variable[], items: readonly Item[]): Item[] {
    return items.filter((_, at) => this.active.has(variables[at]));
  }

  /** Values for `variables`, and then tangents for the active ones. */
  private paired(variables: readonly Variable[], values: readonly Atom[]): Atom[] {
    return [...this.atoms(values), ...this.whereActive(variables, values).map((value) => this.tangent(value))];
  }

  /** The inverse of `paired`: records the tangents, and gives the values. */
  private unpaired(variables: readonly Variable[], pairs: readonly Atom[]): Atom[] {
    this.whereActive(variables, variables).forEach((variable, at) =>
      this.tangents.set(variable, this.b.name(pairs[variables.length + at], variable.hint && `d_${variable.hint}`)),
    );
    return pairs.slice(0, variables.length);
  }

  private pairedBlock(variables: readonly Variable[], { statements, results }: Block): Atom[] {
    this.statements(statements);
    return this.paired(variables, results);
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation: op, results } = statement;
    if (is(statement, "sweep")) return this.sweep(statement);
    if (op.kind === "accumulate") return this.accumulate(op);
    if (!results.some((result) => this.active.has(result))) return this.copy(statement);
    return this.unpaired(results, this.withTangents(statement));
  }

  private withTangents(statement: Statement): readonly Atom[] {
    const { b } = this;
    const { operation: op, results } = statement;
    const linear = (operation: Statement["operation"]) => [
      ...this.copy(statement),
      ...this.copy({ ...statement, operation }),
    ];
    switch (op.kind) {
      case "primitive": {
        const [result] = this.copy(statement);
        const tangents = differentiableArguments(op).map((arg) => this.tangents.get(arg));
        const operation = { ...op, args: this.atoms(op.args) };
        return [result, tangents.some(Boolean) ? tangentOf(b, operation, result, tangents) : zeros(b, result)];
      }
      case "index":
      case "slice":
      case "permute":
      case "reshape":
        return linear({ ...op, array: asArray(this.tangent(op.array)) });
      case "opaque":
        return linear({ ...op, value: this.tangent(op.value) });
      case "literal":
        return linear({ ...op, rows: op.rows.map((row) => this.tangent(row)) });
      case "update":
        return linear({ ...op, array: asArray(this.tangent(op.array)), value: this.tangent(op.value) });
      case "branch":
        return b.branch(
          this.atom(op.condition),
          () => this.pairedBlock(results, op.whenTrue),
          () => this.pairedBlock(results, op.whenFalse),
        );
      case "loop":
        return this.pairedLoop(op);
      case "prefix": {
        const operator = this.scans.get(statement) ?? this.lifted(op.operator);
        const initial = sameAtoms(op.initial, op.operator.neutral)
          ? operator.neutral
          : this.paired(results, op.initial);
        return b.prefix(operator, this.paired(results, op.values), initial);
      }
      case "call":
        return this.call(op.callee, op.args.slice(0, op.callee.parameters.length), results);
      default:
        throw new Error(`${op.kind} has no tangent`);
    }
  }

  private pairedLoop(loop: Loop): readonly Atom[] {
    const tangents = this.whereActive(loop.parameters, loop.parameters).map((parameter) => ({ ...parameter }));
    const parameters = [...loop.parameters, ...tangents];
    return this.loop({ ...loop, parameters, initial: this.paired(loop.parameters, loop.initial) }, parameters, () => {
      this.unpaired(loop.parameters, this.atoms(parameters));
      return this.pairedBlock(loop.parameters, loop.body);
    });
  }

  private lifted(operator: Operator): Operator {
    const { left, right, neutral, body } = operator;
    const pairs = this.paired(left, neutral);
    const commutes = operator.commutative && (pairs.length === neutral.length || !canTie(operator));
    return this.b.operator(pairs, commutes, (first, second) => {
      this.bind(left, this.unpaired(left, first));
      this.bind(right, this.unpaired(right, second));
      return this.pairedBlock(left, body);
    });
  }

  private accumulate({ targets, indices, values, operator }: Accumulate): readonly Atom[] {
    const tangentTargets = targets.flatMap((target) => this.tangentTargets.get(target) ?? []);
    const tangents = values.filter((_, at) => this.tangentTargets.get(targets[at])).map((each) => this.tangent(each));
    this.b.accumulate(
      [...this.arrays(targets), ...tangentTargets],
      this.atoms(indices),
      [...this.atoms(values), ...tangents],
      operator && { ...this.lifted(operator), commutative: true },
    );
    return [];
  }

  private sweep(statement: Statement<Sweep>): readonly Atom[] {
    const { b } = this;
    const { width, targets, reductions, sequential } = statement.operation;
    const { updated, reduced, mapped, operands, rows } = sweepParts(statement);
    const groups = perOperator(reductions, reduced);
    const allTargets = this.paired(updated, targets).map(asArray);
    const isWritten = updated.map((result) => this.active.has(result));
    spread(allTargets.slice(targets.length), isWritten).forEach((tangent, at) =>
      this.tangentTargets.set(targets[at], tangent),
    );
    const prefix = prefixOf(statement.operation);
    if (prefix && worksOnArrays(prefix.operation.operator))
      this.scans.set(prefix, this.lifted(prefix.operation.operator));
    const lifted = reductions.map((operator) => this.lifted(operator));
    const results = b.sweep({ width: this.atom(width), targets: allTargets, reductions: lifted, sequential }, (i) => {
      const primals = this.iteration(statement, i).rows;
      const shapes = this.whereActive(mapped, primals).map((row) => row.shape);
      return [
        ...perOperator(reductions, operands).flatMap((values, at) => this.paired(groups[at], values)),
        ...primals,
        ...this.whereActive(mapped, rows).map((row, at) => b.reshape(this.tangent(row), shapes[at])),
      ];
    });
    const rest = [...results];
    return [updated, ...groups, mapped].flatMap((variables) =>
      this.unpaired(variables, rest.splice(0, variables.length + this.whereActive(variables, variables).length)),
    );
  }

  private call(callee: Signature, args: readonly Atom[], results: readonly Variable[]): readonly Atom[] {
    const { library } = this;
    const activity = args.map((arg) => this.active.has(arg));
    const kinds = {
      parameters: [...callee.parameters, ...chosen(callee.parameters, activity)],
      results: [...callee.results, ...callee.results],
    };
    const derived = library.derived(callee, { mode: "jvp", activity }, kinds, (b, given) => {
      const tangents = spread(given.slice(args.length), activity);
      return jvp(b, library, library.definition(callee), given.slice(0, args.length), tangents);
    });
    const values = this.b.call(derived, [...this.atoms(args), ...chosen(args, activity).map((x) => this.tangent(x))]);
    const primals = values.splice(0, callee.results.length);
    return [...withSizes(primals), ...this.whereActive(results, values)];
  }
}
