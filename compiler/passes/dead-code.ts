/**
 * Removes what no result needs: statements, results of branches and sweeps, loop parameters, and writes to unused
 * targets. Whatever can fail stays, so that no check is lost.
 */
import {
  type Atom,
  type Block,
  type Definition,
  is,
  type Operation,
  type Operator,
  perOperator,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
} from "../core/ir.ts";
import { mapBlocks, nestedIn, operandsOf } from "../core/traverse.ts";

export const removeDeadCode = (definition: Definition): Definition => ({
  ...definition,
  body: withoutDeadCode(definition.body),
});

/** Writes to targets from outside the block are kept. */
export function withoutDeadCode(block: Block): Block {
  const graph = new Needs();
  graph.add(block, undefined);
  return prune(block, graph.reachedFrom(block.results));
}

/** A statement is live if it has to run, and a variable if its value is used. */
type Node = Statement | Atom;

class Needs {
  private readonly edges = new Map<Node, (readonly Node[])[]>();
  private readonly roots: Node[] = [];
  /** The result that each target of an enclosing sweep becomes. */
  private readonly updated = new Map<Variable, Variable>();

  reachedFrom(results: readonly Atom[]): Set<Node> {
    const live = new Set<Node>();
    const work = this.roots.concat(results);
    for (let node = work.pop(); node; node = work.pop()) {
      if (live.has(node)) continue;
      live.add(node);
      if ("shape" in node) for (const size of node.shape) work.push(size);
      for (const needs of this.edges.get(node) ?? []) for (const next of needs) work.push(next);
    }
    return live;
  }

  private need(node: Node, needs: readonly Node[]): void {
    const known = this.edges.get(node);
    if (known) known.push(needs);
    else this.edges.set(node, [needs]);
  }

  add(block: Block, parent: Statement | undefined): void {
    for (const statement of block.statements) {
      const { operation, results } = statement;
      if (parent) this.need(statement, [parent]);
      for (const result of results) this.need(result, [statement]);
      this.link(statement);
      const targets = operation.kind === "sweep" || operation.kind === "kernel" ? operation.targets : [];
      targets.forEach((target, at) => {
        this.updated.set(target, results[at]);
        this.need(results[at], [target]);
      });
      for (const nested of nestedIn(operation)) this.add(nested.block, statement);
      for (const target of targets) this.updated.delete(target);
    }
  }

  private link(statement: Statement): void {
    const { operation: op, results } = statement;
    if (is(statement, "sweep")) return this.linkSweep(statement);
    switch (op.kind) {
      case "branch":
        this.need(statement, [op.condition]);
        return results.forEach((result, at) => this.need(result, [op.whenTrue.results[at], op.whenFalse.results[at]]));
      case "loop":
        this.need(statement, [op.counter?.count ?? op.parameters[0]]);
        return op.parameters.forEach((parameter, at) => {
          this.need(results[at], [parameter]);
          this.need(parameter, [results[at], op.initial[at], op.body.results[at]]);
        });
      case "kernel":
        return this.need(
          statement,
          operandsOf(op).filter((atom) => atom.shape.length === 0),
        );
      case "accumulate":
        for (const target of op.targets) {
          const result = this.updated.get(target);
          if (!result) this.roots.push(statement);
          else {
            this.need(result, [statement]);
            this.need(statement, [result]);
          }
        }
        break;
      case "assert":
      case "trace":
      case "call":
        this.roots.push(statement);
        break;
    }
    this.need(statement, operandsOf(op));
    for (const { block } of nestedIn(op)) this.need(statement, block.results);
  }

  private linkSweep(statement: Statement<Sweep>): void {
    const { reduced, mapped, operands, rows } = sweepParts(statement);
    const { width, reductions } = statement.operation;
    this.need(statement, [width]);
    mapped.forEach((result, at) => this.need(result, [rows[at]]));
    const operandsOfEach = perOperator(reductions, operands);
    perOperator(reductions, reduced).forEach((group, at) => {
      const { neutral, body } = reductions[at];
      const needs = [...group, ...operandsOfEach[at], ...neutral, ...body.results];
      for (const result of group) this.need(result, needs);
      for (const inner of body.statements) this.need(inner, group);
    });
  }
}

function prune(block: Block, live: ReadonlySet<Node>): Block {
  const statements = block.statements.filter((each) => live.has(each)).map((each) => pruneStatement(each, live));
  const isSame =
    statements.length === block.statements.length && statements.every((s, at) => s === block.statements[at]);
  return isSame ? block : { statements, results: block.results };
}

function pruneStatement(statement: Statement, live: ReadonlySet<Node>): Statement {
  const pruned = mapBlocks(statement.operation, (block) => prune(block, live));
  const narrowed = statement.results.every((result) => live.has(result))
    ? undefined
    : withLiveResults(pruned, statement.results, live);
  if (!narrowed) return pruned === statement.operation ? statement : { ...statement, operation: pruned };
  return {
    results: statement.results.filter((result) => live.has(result)),
    operation: narrowed,
    origin: statement.origin,
  };
}

function withLiveResults(op: Operation, results: readonly Variable[], live: ReadonlySet<Node>): Operation | undefined {
  const kept = <Item>(items: readonly Item[], first = 0) => items.filter((_, at) => live.has(results[first + at]));
  const narrow = (block: Block, first = 0) => ({ statements: block.statements, results: kept(block.results, first) });
  switch (op.kind) {
    case "branch":
      return { ...op, whenTrue: narrow(op.whenTrue), whenFalse: narrow(op.whenFalse) };
    case "loop":
      return { ...op, parameters: kept(op.parameters), initial: kept(op.initial), body: narrow(op.body) };
    case "kernel":
      return { ...op, targets: kept(op.targets) };
    case "sweep": {
      const groups = perOperator(op.reductions, results.slice(op.targets.length));
      const reductions = op.reductions.filter((_: Operator, at) => live.has(groups[at][0]));
      return { ...op, targets: kept(op.targets), reductions, body: narrow(op.body, op.targets.length) };
    }
    default:
      return undefined;
  }
}
