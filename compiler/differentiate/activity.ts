/** Which variables need a derivative: those on a differentiable path from an input to an output. */
import { type Atom, type Block, is, type Operator, type Statement, sweepParts, type Variable } from "../core/ir.ts";
import { forEachStatement } from "../core/traverse.ts";
import { differentiableArguments } from "./partials.ts";

/** A loop's parameter is active just when its result is, and so are an operator's arguments and what it yields. */
export function activeVariables(block: Block, inputs: readonly Atom[], outputs: readonly Atom[]): ReadonlySet<Atom> {
  const flows = new Flows();
  forEachStatement(block.statements, (statement) => flows.add(statement));
  const varied = reached(inputs, flows.forwards);
  return new Set([...reached(outputs, flows.backwards)].filter((atom) => varied.has(atom)));
}

type Edges = Map<Atom, Atom[]>;

function reached(seeds: readonly Atom[], edges: Edges): Set<Atom> {
  const found = new Set(seeds);
  for (const atom of found) for (const next of edges.get(atom) ?? []) found.add(next);
  return found;
}

function connect(edges: Edges, from: Atom, to: Atom): void {
  const known = edges.get(from);
  if (known) known.push(to);
  else edges.set(from, [to]);
}

class Flows {
  readonly forwards: Edges = new Map();
  readonly backwards: Edges = new Map();
  /** The result that each target of an enclosing sweep becomes. */
  private readonly updated = new Map<Variable, Variable>();

  private flow(sources: readonly Atom[], to: Atom): void {
    for (const from of sources) {
      connect(this.forwards, from, to);
      connect(this.backwards, to, from);
    }
  }

  /** Position by position. */
  private flowEach(results: readonly Atom[], ...lists: (readonly Atom[])[]): void {
    for (const list of lists) results.forEach((result, at) => this.flow([list[at]], result));
  }

  private combine({ left, right, neutral, body }: Operator, results: readonly Atom[]): void {
    this.flowEach(results, left, right, neutral, body.results);
    this.flowEach(left, results);
    this.flowEach(right, results);
  }

  add(statement: Statement): void {
    const { operation: op, results } = statement;
    if (is(statement, "sweep")) {
      const { updated, reduced, mapped, operands, rows } = sweepParts(statement);
      const { targets, reductions, width, index } = statement.operation;
      targets.forEach((target, at) => this.updated.set(target, updated[at]));
      this.flowEach([...updated, ...reduced, ...mapped, index], [...targets, ...operands, ...rows, width]);
      for (const operator of reductions) this.combine(operator, reduced.splice(0, operator.neutral.length));
    }
    switch (op.kind) {
      case "primitive":
        return this.flow(differentiableArguments(op), results[0]);
      case "index":
      case "slice":
      case "permute":
      case "reshape":
        return this.flow([op.array], results[0]);
      case "opaque":
        return this.flow([op.value], results[0]);
      case "literal":
        return this.flow(op.rows, results[0]);
      case "update":
        return this.flow([op.array, op.value], results[0]);
      case "call":
        for (const result of results.slice(0, op.callee.results.length)) {
          this.flow(op.args.slice(0, op.callee.parameters.length), result);
        }
        return;
      case "branch":
        return this.flowEach(results, op.whenTrue.results, op.whenFalse.results);
      case "loop":
        this.flowEach(op.parameters, op.initial, op.body.results, results);
        return this.flowEach(results, op.parameters);
      case "prefix":
        this.flowEach(results, op.values, op.initial);
        return this.combine(op.operator, results);
      case "accumulate": {
        const updated = op.targets.map((target) => this.updated.get(target) ?? target);
        this.flowEach(updated, op.values);
        return op.operator && this.combine(op.operator, updated);
      }
      default:
        return;
    }
  }
}
