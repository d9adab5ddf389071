/**
 * Removes what no result needs: statements, results of branches and sweeps, loop parameters, and writes to unused
 * targets. Whatever can fail stays, so that no check is lost.
 */
import {
  type Atom,
  type Block,
  type Definition,
  type Operation,
  type Operator,
  perOperator,
  reducedCount,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import { mapBlocks, nestedIn, operandsOf } from "../core/traverse.ts";

export const removeDeadCode = (definition: Definition): Definition => ({
  ...definition,
  body: withoutDeadCode(definition.body),
});

/** Writes to targets from outside the block are kept. */
export const withoutDeadCode = (block: Block): Block => prune(block, new Liveness(block));

interface Site {
  readonly statement: Statement;
  readonly parent: Site | undefined;
  /** Results of the sweeps around it: those that it writes to, or reduces into. */
  serves: readonly Variable[];
  runs: boolean;
}

const none: readonly never[] = [];

/** Which statements have to run, and which variables are used. */
class Liveness {
  /** Statements that need not run, and those around them or with a result that is not used. */
  readonly fates = new Map<Statement, "dead" | "changed">();
  private readonly sites: Site[] = [];
  /** By id. A loop defines its parameters too. */
  private readonly definers: (Site | undefined)[] = [];
  private readonly used: (boolean | undefined)[] = [];
  private readonly work: Variable[] = [];
  /** The result that each target of an enclosing sweep becomes, and the writes to each such result. */
  private readonly updated = new Map<Variable, Variable>();
  private readonly writes = new Map<Variable, Site[]>();

  constructor(block: Block) {
    this.add(block, undefined, none);
    this.use(block.results);
    for (let variable = this.work.pop(); variable; variable = this.work.pop()) this.follow(variable);
    const isUsed = (result: Variable) => this.isUsed(result);
    for (const { statement, parent, runs } of this.sites) {
      if (runs ? statement.results.every(isUsed) : parent?.runs === false) continue;
      this.fates.set(statement, runs ? "changed" : "dead");
      for (let outer = parent; outer && !this.fates.has(outer.statement); outer = outer.parent)
        this.fates.set(outer.statement, "changed");
    }
  }

  isUsed({ id }: Variable): boolean {
    return this.used[id] === true;
  }

  private add(block: Block, parent: Site | undefined, serves: readonly Variable[]): void {
    for (const statement of block.statements) {
      const { operation: op, results } = statement;
      const site = { statement, parent, serves, runs: false };
      this.sites.push(site);
      for (const { id } of results) this.definers[id] = site;
      const { kind } = op;
      if (kind === "primitive" || kind === "index") continue;
      if (kind === "loop") for (const { id } of op.parameters) this.definers[id] = site;
      if (kind === "assert" || kind === "trace" || kind === "call") this.run(site);
      if (kind === "accumulate") this.addWrite(site, op.targets);
      const targets = kind === "sweep" || kind === "kernel" ? op.targets : none;
      targets.forEach((target, at) => this.updated.set(target, results[at]));
      const reduced = kind === "sweep" ? perOperator(op.reductions, results.slice(targets.length)) : none;
      nestedIn(op).forEach((nested, at) => this.add(nested.block, site, (at > 0 && reduced.at(at - 1)) || none));
      for (const target of targets) this.updated.delete(target);
    }
  }

  private addWrite(site: Site, targets: readonly Variable[]): void {
    const results = targets.flatMap((target) => this.updated.get(target) ?? []);
    site.serves = site.serves.concat(results);
    for (const result of results) if (!this.writes.get(result)?.push(site)) this.writes.set(result, [site]);
    if (results.length < targets.length) this.run(site);
  }

  private use(atoms: readonly Atom[]): void {
    for (const atom of atoms) {
      if (atom.kind === "constant" || this.used[atom.id]) continue;
      this.used[atom.id] = true;
      this.work.push(atom);
    }
  }

  private run(site: Site): void {
    if (site.runs) return;
    site.runs = true;
    if (site.parent) this.run(site.parent);
    this.use(site.serves);
    const op = site.statement.operation;
    switch (op.kind) {
      case "sweep":
        return this.use([op.width]);
      case "loop":
        return this.use([op.counter?.count ?? op.parameters[0]]);
      case "kernel":
        return this.use(operandsOf(op).filter((atom) => atom.shape.length === 0));
      case "prefix":
      case "accumulate":
        this.use(op.operator?.body.results ?? none);
        return this.use(operandsOf(op));
      default:
        return this.use(operandsOf(op));
    }
  }

  private follow(variable: Variable): void {
    this.use(variable.shape);
    const site = this.definers[variable.id];
    if (!site) return;
    this.run(site);
    const { operation: op, results } = site.statement;
    const { kind } = op;
    if (kind === "branch") {
      const at = results.indexOf(variable);
      this.use([op.whenTrue.results[at], op.whenFalse.results[at]]);
    } else if (kind === "loop") {
      const at = Math.max(results.indexOf(variable), op.parameters.indexOf(variable));
      this.use([results[at], op.parameters[at], op.initial[at], op.body.results[at]]);
    } else if (kind === "sweep" || kind === "kernel") {
      const at = results.indexOf(variable);
      if (at < op.targets.length) this.use([op.targets[at]]);
      else if (kind === "sweep") this.followYielded(op, results.slice(op.targets.length), at - op.targets.length);
      for (const write of this.writes.get(variable) ?? none) this.run(write);
    }
  }

  /** The results of one reduction live and die together. */
  private followYielded(sweep: Sweep, yielded: readonly Variable[], at: number): void {
    if (at >= reducedCount(sweep)) return this.use([sweep.body.results[at]]);
    let start = 0;
    for (const { neutral, body } of sweep.reductions) {
      const end = start + neutral.length;
      if (at < end)
        return this.use([
          ...yielded.slice(start, end),
          ...sweep.body.results.slice(start, end),
          ...neutral,
          ...body.results,
        ]);
      start = end;
    }
  }
}

function prune(block: Block, live: Liveness): Block {
  const { fates } = live;
  if (fates.size === 0 || !block.statements.some((statement) => fates.has(statement))) return block;
  const statements: Statement[] = [];
  for (const statement of block.statements) {
    const fate = fates.get(statement);
    if (fate !== "dead") statements.push(fate ? pruneStatement(statement, live) : statement);
  }
  const isSame =
    statements.length === block.statements.length && statements.every((s, at) => s === block.statements[at]);
  return isSame ? block : { statements, results: block.results };
}

/** The same object if nothing changes, as later work looks statements up in their blocks. */
function pruneStatement(statement: Statement, live: Liveness): Statement {
  const { results, operation, origin } = statement;
  const pruned = mapBlocks(operation, (block) => prune(block, live));
  const used = results.filter((result) => live.isUsed(result));
  const narrowed = used.length < results.length ? withLiveResults(pruned, results, live) : undefined;
  if (!narrowed && pruned === operation) return statement;
  return { results: narrowed ? used : results, operation: narrowed ?? pruned, origin };
}

function withLiveResults(op: Operation, results: readonly Variable[], live: Liveness): Operation | undefined {
  const kept = <Item>(items: readonly Item[], first = 0) => items.filter((_, at) => live.isUsed(results[first + at]));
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
      const reductions = op.reductions.filter((_: Operator, at) => live.isUsed(groups[at][0]));
      return { ...op, targets: kept(op.targets), reductions, body: narrow(op.body, op.targets.length) };
    }
    default:
      return undefined;
  }
}
