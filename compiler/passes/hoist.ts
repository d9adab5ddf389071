/**
 * Moves arrays and assertions that do not depend on a loop or sweep out of it. The builder does so for scalars.
 *
 *   map (\x -> x + sum ys) xs    =>    let t = sum ys in map (\x -> x + t) xs
 *
 * The loop may run zero times, so an array moves only if making it cannot go wrong, and a moved assertion also holds
 * when the loop is empty.
 */
import { Aliases } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import {
  type Atom,
  constant,
  type Definition,
  i64,
  is,
  isArray,
  sameAtom,
  type Statement,
  type Variable,
} from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { writesOutside } from "../core/sweeps.ts";
import {
  canFail,
  contains,
  forEachStatement,
  knownBefore,
  nestedIn,
  someStatement,
  usesAny,
} from "../core/traverse.ts";
import { type PassContext, rewritingPass } from "./pass.ts";

export const hoistInvariants = rewritingPass("hoist-invariants", "parallel", (...given) => new Hoister(...given));

const effects = ["assert", "call", "trace", "index", "update", "accumulate", "sweep", "opaque"] as const;

class Hoister extends Rewriter {
  private readonly aliases: Aliases;
  private readonly context: PassContext;
  private readonly moved = new Set<Statement>();
  /** The class of each array that the function returns. */
  private readonly returned: readonly Variable[];

  constructor(b: Builder, definition: Definition, context: PassContext) {
    super(b);
    this.aliases = Aliases.of(definition);
    this.context = context;
    this.returned = definition.body.results.filter(isArray).map((array) => this.aliases.classOf(array));
  }

  override statement(statement: Statement): void {
    if (this.moved.has(statement)) return;
    const { operation } = statement;
    if (operation.kind === "loop" || operation.kind === "sweep")
      this.hoistFrom(statement, new Set(), () => this.runs(statement));
    super.statement(statement);
  }

  /** Whether the body of a loop or sweep runs at all. */
  private runs({ operation }: Statement): Atom | undefined {
    const isPositive = (count: Atom) => this.b.primitive("lt", constant(count.element, 0n), this.atom(count));
    if (operation.kind === "sweep") return isPositive(operation.width);
    if (operation.kind !== "loop") return undefined;
    return operation.counter ? isPositive(operation.counter.count) : this.atom(operation.initial[0]);
  }

  /** `certainly` tells when the statement's own block is sure to be reached, where that can be known outside. */
  private hoistFrom(outer: Statement, varying: Set<Variable>, certainly: () => Atom | undefined, isFirst = true): void {
    nestedIn(outer.operation).forEach(({ bound, block }, position) => {
      for (const variable of bound) varying.add(variable);
      let mayHaveFailed = false;
      for (const statement of block.statements) {
        if (this.moved.has(statement)) continue;
        // A row has to be written for each iteration anyway.
        const isRow =
          is(outer, "sweep") &&
          is(statement, "sweep") &&
          statement.results.some((result) => isArray(result) && block.results.includes(result));
        const isInvariant = !isRow && !usesAny(statement, varying);
        const isReached = position === 0 && (!is(statement, "loop") || (isFirst && !mayHaveFailed));
        if (isInvariant && this.move(statement, isReached ? certainly : () => undefined, is(outer, "branch"))) continue;
        const wasGuarded: boolean = mayHaveFailed;
        mayHaveFailed ||= canFail([statement]);
        for (const result of statement.results) varying.add(result);
        this.hoistFrom(
          statement,
          varying,
          () => {
            const { operation } = statement;
            const count = operation.kind === "sweep" ? operation.width : undefined;
            if (!count || position > 0 || (count.kind === "variable" && varying.has(count))) return undefined;
            const [reached, runs] = [certainly(), this.runs(statement)];
            return reached && runs && this.b.all(reached, runs);
          },
          isFirst && !wasGuarded,
        );
      }
    });
  }

  private move(statement: Statement, certainly: () => Atom | undefined, isConditional: boolean): boolean {
    const { b } = this;
    const { operation } = statement;
    if (operation.kind === "assert") {
      const reached = certainly();
      if (!reached) return false;
      const { origin } = b;
      b.origin = statement.origin;
      b.assert(
        b.primitive("or", b.primitive("not", reached), this.atom(operation.condition)),
        this.message(operation.message),
      );
      b.origin = origin;
    } else if (operation.kind === "loop") {
      // It may never end, so it runs only where it would have.
      const reached = contains(operation.body.statements, ...effects) ? undefined : certainly();
      if (!reached || statement.results.some(isArray)) return false;
      const copy = () => this.copy(statement);
      this.bind(
        statement.results,
        b.branch(reached, copy, () => this.atoms(operation.initial)),
      );
    } else {
      const isCheap = operation.kind === "literal" || operation.kind === "primitive";
      if ((isConditional && !isCheap) || !this.isHarmless(statement)) return false;
      if (operation.kind === "sweep")
        this.context.remark(statement.origin, true, "computed once, outside the loop around it");
      this.statement(statement);
    }
    this.moved.add(statement);
    return true;
  }

  /** Each iteration's array may be updated. So may, by a caller, one of two results that come from different iterations. */
  private needsOwnMemory(array: Variable): boolean {
    const own = this.aliases.classOf(array);
    return this.aliases.isEverConsumed(array) || this.returned.indexOf(own) !== this.returned.lastIndexOf(own);
  }

  private isHarmless(statement: Statement): boolean {
    const { operation, results } = statement;
    if (results.some((result) => this.needsOwnMemory(result))) return false;
    if (operation.kind === "primitive") return true;
    if (operation.kind === "literal") return operation.rows.every((row) => row.shape.length === 0);
    if (operation.kind === "reshape")
      return (
        operation.shape.every((size) => size.kind === "constant") &&
        operation.array.shape.every((size) => size.kind === "constant")
      );
    if (operation.kind !== "sweep" || canFail([statement]) || writesOutside([statement], true).length > 0) return false;
    const isKnown = knownBefore(statement);
    const widths = new Map<Atom, Atom>();
    forEachStatement(
      [statement],
      (inner) => is(inner, "sweep") && widths.set(inner.operation.index, inner.operation.width),
    );
    const isKnownSize = (size: Atom) => isKnown(size) && this.b.facts.provesGap(i64(0), this.atom(size), 0n);
    return !someStatement([statement], ({ operation: inner }) => {
      if (inner.kind === "sweep") return !isKnownSize(inner.width);
      if (inner.kind !== "index") return !["primitive", "branch", "prefix"].includes(inner.kind);
      return !inner.indices.every(
        (index, at) => sameAtom(widths.get(index) ?? index, inner.array.shape[at]) && widths.has(index),
      );
    });
  }
}
