/**
 * The blocks that a builder has open, and where in them each new statement goes.
 *
 * A scalar operation is emitted once, outside every loop that it does not depend on. So an invariant size that the
 * source computes inside a `map` is a variable outside it.
 */
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import { Available, type Computation } from "./available.ts";
import { Definitions } from "./definitions.ts";
import { Facts } from "./facts.ts";
import type { Atom, Block, Operation, Origin, Statement, Type, Variable } from "./ir.ts";
import type { Polynomial } from "./polynomial.ts";

interface Scope {
  readonly statements: Statement[];
  /** Whether the block may run many times each time that its parent runs. */
  readonly repeats: boolean;
  /** Those whose results go out of scope with the block. */
  readonly computed: Computation[];
}

export class Scopes {
  /** What new statements are charged to. */
  origin: Origin;
  readonly definitions = new Definitions();
  facts = new Facts(this.definitions, (variable) => this.depthOf(variable));
  private readonly open: Scope[] = [{ statements: [], repeats: false, computed: [] }];
  private readonly depths: number[] = [];
  protected readonly available = new Available();

  constructor(origin: Origin) {
    this.origin = origin;
  }

  /** How many blocks are open around the current one. */
  get depth(): number {
    return this.open.length - 1;
  }

  /** The depth of the block that defines an atom. It can be used in that block and those inside it. */
  depthOf(atom: Atom): number {
    return atom.kind === "constant" ? 0 : this.depths[atom.id];
  }

  /** A new variable, for the current block to bind. */
  variable({ element, shape }: Type, hint = ""): Variable {
    const id = this.depths.push(this.depth) - 1;
    for (const size of shape) this.facts.assumeSize(size);
    return { kind: "variable", id, element, shape, hint };
  }

  /** Names an atom after the source, unless it has a name. */
  name<A extends Atom>(atom: A, hint: string): A {
    if (atom.kind === "variable" && !atom.hint) atom.hint = hint;
    return atom;
  }

  /** Collects what `build` emits. */
  block(repeats: boolean, build: () => readonly Atom[]): Block {
    const scope: Scope = { statements: [], repeats, computed: [] };
    const { origin } = this;
    const forget = this.facts.checkpoint();
    this.open.push(scope);
    try {
      const results = build();
      return { statements: scope.statements, results };
    } finally {
      this.open.pop();
      this.origin = origin;
      forget();
      for (const computation of scope.computed) computation.result = undefined;
    }
  }

  /** The outermost block. */
  finish(results: readonly Atom[]): Block {
    return { statements: this.open[0].statements, results };
  }

  /**
   * Emits into the enclosing block at `depth`, ahead of the statement under construction there.
   * `build` must use nothing that is defined deeper. What is known deeper is not forgotten, so it must not fail.
   */
  outside<Result>(depth: number, build: () => Result): Result {
    const inner = this.open.splice(depth + 1);
    try {
      return build();
    } finally {
      this.open.push(...inner);
    }
  }

  /** The depth to which a statement with these operands can rise to get out of loops, or the current depth. */
  invariantDepth(operands: Iterable<Atom>): number {
    const depth = this.deepest(operands);
    for (let at = this.depth; at > depth; at--) if (this.open[at].repeats) return depth;
    return this.depth;
  }

  /** Appends a statement as it is. */
  append(results: readonly Variable[], operation: Operation, depth = this.depth, polynomial?: Polynomial): void {
    const statement = { results, operation, origin: this.origin };
    for (const result of results) this.depths[result.id] = depth;
    this.open[depth].statements.push(statement);
    this.definitions.record(statement, polynomial);
  }

  protected emit(operation: Operation, type: Type): Variable {
    const result = this.variable(type);
    this.append([result], operation);
    return result;
  }

  /** Emits an operation, unless the result of the same computation is in scope. */
  protected emitOnce(computation: Computation, operation: Operation, type: Type, depth = this.depth): Variable {
    const { result: known, polynomial } = computation;
    if (known && this.depthOf(known) <= this.depth) return known;
    const result = (computation.result = this.variable(type));
    this.append([result], operation, depth, polynomial.length > 0 ? polynomial : undefined);
    this.open[depth].computed.push(computation);
    return result;
  }

  /** Sizes leave branches too, so that both sides can agree on them. */
  protected scalarDepth(args: readonly Atom[], type: PrimitiveType): number {
    return type === "i64" ? this.deepest(args) : this.invariantDepth(args);
  }

  private deepest(atoms: Iterable<Atom>): number {
    let depth = 0;
    for (const atom of atoms) depth = Math.max(depth, this.depthOf(atom));
    return depth;
  }
}
