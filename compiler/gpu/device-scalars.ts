/**
 * Keeps scalars that kernels produce on the device, so that the host waits only for those that it needs itself.
 *
 *   let t = sums[0] in kernel { x / t }    =>    kernel { x / sums[0] }
 *
 * A read, and the scalar operations and branches on it, are put off until the host uses the result. A kernel that uses it before
 * then reads and computes it for itself.
 */
import { Aliases } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import { type Atom, type Block, type Definition, is, isArray, type Statement } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { isLight } from "../core/sweeps.ts";
import { canFail, contains, forEachStatement, freeVariables, nestedIn, operandsOf } from "../core/traverse.ts";
import { rewritingPass } from "../passes/pass.ts";

export const keepScalarsOnDevice = rewritingPass(
  "keep-scalars-on-device",
  "kernels",
  (b, definition) => new Deferrer(b, definition),
);

/** The most that a kernel will redo for itself, and the most that can wait at once. */
const mostRepeated = 32;
const mostDeferred = 256;

/** What the host must have in hand to run a statement. */
function neededOnHost(statement: Statement, into: Set<Atom>): Set<Atom> {
  const add = (atoms: readonly Atom[]) =>
    atoms.forEach((atom) => [atom, ...atom.shape].forEach((each) => into.add(each)));
  add([...operandsOf(statement.operation), ...statement.results.flatMap(({ shape }) => shape)]);
  if (is(statement, "kernel")) {
    forEachStatement(
      statement.operation.body.statements,
      (inner) => is(inner, "scratch") && add(inner.operation.shape),
    );
    for (const variable of freeVariables(statement)) add(variable.shape);
    return into;
  }
  for (const { block } of nestedIn(statement.operation)) {
    add(block.results);
    for (const inner of block.statements) neededOnHost(inner, into);
  }
  return into;
}

class Deferrer extends Rewriter {
  private readonly aliases: Aliases;
  /** The statements whose results have no value on the host yet. */
  private deferred = new Map<Atom, Statement>();
  private copiesAsItIs = false;

  constructor(b: Builder, definition: Definition) {
    super(b);
    this.aliases = Aliases.of(definition);
  }

  override block(block: Block): readonly Atom[] {
    if (this.copiesAsItIs) return super.block(block);
    const outer = this.deferred;
    this.deferred = new Map(outer);
    this.statements(block.statements);
    this.force(this.deferredFor(block.results));
    this.deferred = outer;
    return this.atoms(block.results);
  }

  override statement(statement: Statement): void {
    if (this.copiesAsItIs) return super.statement(statement);
    const { results } = statement;
    const isScalarWork = isLight(statement) && results.length > 0 && !results.some(isArray) && !canFail([statement]);
    const needsDevice = () => contains([statement], "index") || this.deferredFor(freeVariables(statement)).length > 0;
    if (isScalarWork && needsDevice() && this.deferred.size < mostDeferred) {
      for (const result of results) this.deferred.set(result, statement);
      return;
    }
    const repeated = this.deferred.size > 0 ? this.deferredFor(freeVariables(statement)) : [];
    if (repeated.length > 0)
      this.force(repeated.length > mostRepeated ? repeated : this.deferredFor(neededOnHost(statement, new Set())));
    if (this.deferred.size > 0 && this.aliases.consumedBy(statement).size > 0) {
      const stale = [...this.deferred.values()].filter((read) => this.aliases.clobbers(statement, read));
      this.force(this.deferredFor(stale.flatMap((read) => read.results)));
    }
    super.statement(statement);
  }

  /** The deferred statements that some atoms need, each after those that it needs. */
  private deferredFor(atoms: Iterable<Atom>): Statement[] {
    const found = new Set<Statement>();
    const visit = (atom: Atom) => {
      const statement = this.deferred.get(atom);
      if (!statement || found.has(statement)) return;
      freeVariables(statement).forEach(visit);
      found.add(statement);
    };
    for (const atom of atoms) visit(atom);
    return [...found];
  }

  private force(statements: readonly Statement[]): void {
    for (const statement of statements) {
      for (const result of statement.results) this.deferred.delete(result);
      this.asItIs(() => super.statement(statement));
    }
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation } = statement;
    if (this.copiesAsItIs || (operation.kind !== "kernel" && operation.kind !== "sweep")) return this.copy(statement);
    const repeated = this.deferredFor(freeVariables(statement));
    // A sweep here is a loop on the host, which has to read all that it uses.
    if (operation.kind === "sweep") this.force(repeated);
    const statements = [...(operation.kind === "kernel" ? repeated : []), ...operation.body.statements];
    return this.asItIs(() =>
      this.copy({ ...statement, operation: { ...operation, body: { ...operation.body, statements } } }),
    );
  }

  private asItIs<Result>(copy: () => Result): Result {
    this.copiesAsItIs = true;
    const result = copy();
    this.copiesAsItIs = false;
    return result;
  }
}
