/**
 * Joins sweeps of the same width into one.
 *
 *   let ys = map f xs in (ys, sum ys)    =>    one sweep that stores each y and adds it up    (vertical)
 *   (sum xs, maximum xs)                 =>    one sweep that reads xs once                    (horizontal)
 *
 * The later sweep may use the earlier one's arrays only at its own index. The joined sweep takes the later one's place,
 * and whatever lay between them and needs the earlier one moves after it.
 */
import { Aliases } from "../core/aliases.ts";
import type { Builder } from "../core/builder.ts";
import {
  type Block,
  type Definition,
  is,
  isArray,
  sameAtom,
  type Statement,
  type Sweep,
  sweepParts,
  type Variable,
} from "../core/ir.ts";
import { worksOnArrays } from "../core/operators.ts";
import { hasLoops, isIndependent, operatorsOf, prefixOf, writesOutside } from "../core/sweeps.ts";
import { freeVariables, usesAny } from "../core/traverse.ts";
import { isCpu } from "../program-map.ts";
import { type PassContext, rewritten } from "./pass.ts";
import { Simplifier } from "./simplify.ts";
import { outerIndex, pathFrom, type Place, Uses } from "./uses.ts";

export type Direction = "vertical" | "horizontal";

/** One statement, or several sweeps to be joined. */
type Group = readonly Statement[];

/** How many statements back a partner is looked for. It keeps the time linear in long functions. */
const reach = 200;
/** Joining looks at a whole group, so longer chains are joined in pieces, and those in the next round. */
const largestGroup = 64;

const isSweep = (statement: Statement) => is(statement, "sweep");

/** Gives nothing if there is nothing to fuse. */
export function fuseSweeps(definition: Definition, direction: Direction, context: PassContext): Definition | undefined {
  const planner = new Planner(definition, direction, context);
  if (planner.orders.size === 0) return undefined;
  return rewritten(definition, (b) => new Joiner(b, planner.orders, context));
}

class Planner {
  /** The new order of each block in which something is joined. */
  readonly orders = new Map<readonly Statement[], Group[]>();
  private readonly aliases: Aliases;
  private readonly uses: Uses;
  private readonly direction: Direction;
  private readonly context: PassContext;

  constructor(definition: Definition, direction: Direction, context: PassContext) {
    this.aliases = Aliases.of(definition);
    this.uses = new Uses(definition.body);
    this.direction = direction;
    this.context = context;
    for (const block of new Set(this.uses.places.map((place) => place.block))) {
      const groups: Group[] = [];
      for (const statement of block.statements) {
        groups.push([statement]);
        if (is(statement, "sweep")) while (this.joinLast(groups, block, statement));
      }
      if (groups.length < block.statements.length) this.orders.set(block.statements, groups);
    }
  }

  /** Joins the group that holds `consumer` with an earlier one, if it can. */
  private joinLast(groups: Group[], block: Block, consumer: Statement<Sweep>): boolean {
    const last = groups.findLastIndex((group) => group.includes(consumer));
    const later = groups[last].filter(isSweep);
    for (let first = last - 1; first >= Math.max(0, last - reach); first--) {
      if (!isSweep(groups[first][0]) || groups[first].length + later.length > largestGroup) continue;
      const earlier = groups[first].filter(isSweep);
      if (!this.isWorthJoining(earlier, later)) continue;
      const order = this.canJoin(earlier, later, block) && this.reorder(earlier, groups.slice(first + 1, last), later);
      if (!order) continue;
      groups.splice(first, last - first + 1, ...order);
      const how = this.direction === "vertical" ? "the expression that uses it" : "another pass over the same array";
      this.context.remark(earlier[0].origin, true, `fused with ${how}`);
      return true;
    }
    return false;
  }

  private isWorthJoining(earlier: Statement<Sweep>[], later: Statement<Sweep>[]): boolean {
    const [a, b] = [earlier[0].operation, later[0].operation];
    if (!sameAtom(a.width, b.width) || a.sequential !== b.sequential) return false;
    const isVertical = this.direction === "vertical";
    const shared = earlier.flatMap((sweep) => (isVertical ? sweep.results : [...freeVariables(sweep)].filter(isArray)));
    if (!later.some((sweep) => shared.some((variable) => freeVariables(sweep).has(variable)))) return false;
    if ([a, b].some((sweep) => operatorsOf(sweep).some(worksOnArrays))) return false;
    const counts = (group: Statement<Sweep>[]) =>
      writesOutside(group, true).some(({ operation }) => operation.operator);
    const combines = (group: Statement<Sweep>[]) => group.some(({ operation }) => !isIndependent(operation));
    const mixesKernels = (counts(earlier) && combines(later)) || (combines(earlier) && counts(later));
    if (mixesKernels && !isCpu(this.context.backend)) return false;
    const isNested = (group: Statement<Sweep>[]) => group.some(({ operation }) => hasLoops(operation.body.statements));
    return isVertical || isNested(earlier) === isNested(later);
  }

  private canJoin(earlier: Statement<Sweep>[], later: Statement<Sweep>[], block: Block): boolean {
    const decline = (why: string) => {
      if (this.direction === "vertical") this.context.remark(earlier[0].origin, false, `not fused: ${why}`);
      return false;
    };
    const scans = (group: Statement<Sweep>[]) => group.some(({ operation }) => prefixOf(operation));
    if (scans(earlier) && scans(later)) return decline("one pass can hold only one scan");
    const isAtOwnIndex = (use: Place | undefined) => {
      const user = use && later.find((sweep) => sweep === pathFrom(block, use)[0].statement);
      if (!user) return true;
      const path = pathFrom(block, use);
      return path[1]?.block === user.operation.body && outerIndex(use.statement.operation) === user.operation.index;
    };
    for (const sweep of earlier) {
      const { updated, reduced, mapped } = sweepParts(sweep);
      if (dependsOn(later, new Set([...updated, ...reduced]))) return false;
      if (!mapped.every((array) => this.uses.of(array).every(isAtOwnIndex))) {
        return decline("its result is read at other positions than the one just computed");
      }
    }
    return true;
  }

  private reorder(earlier: Group, between: Group[], later: Group): Group[] | undefined {
    const delayed = new Set<Variable>(earlier.flatMap(({ results }) => results));
    const moved = [...earlier];
    const [before, after]: Group[][] = [[], []];
    const overwrites = (group: Group) =>
      group.some((writer) => moved.some((reader) => this.aliases.clobbers(writer, reader)));
    for (const group of between) {
      if (!dependsOn(group, delayed) && !overwrites(group)) {
        before.push(group);
        continue;
      }
      const results = group.flatMap((statement) => statement.results);
      const isPinned = (statement: Statement) =>
        is(statement, "assert") ||
        is(statement, "prefix") ||
        statement.results.length === 0 ||
        writesOutside([statement]).length > 0;
      if (group.some(isPinned) || dependsOn(later, new Set(results))) return undefined;
      for (const result of results) delayed.add(result);
      moved.push(...group);
      after.push(group);
    }
    return overwrites(later) ? undefined : [...before, [...earlier, ...later], ...after];
  }
}

const dependsOn = (group: Group, variables: ReadonlySet<Variable>) => group.some((each) => usesAny(each, variables));

class Joiner extends Simplifier {
  private readonly orders: Planner["orders"];

  constructor(b: Builder, orders: Planner["orders"], context: PassContext) {
    super(b, context);
    this.orders = orders;
  }

  override statements(statements: readonly Statement[]): void {
    const order = this.orders.get(statements);
    if (!order) return super.statements(statements);
    for (const group of order) {
      if (group.length === 1) this.statement(group[0]);
      else this.join(group.filter(isSweep));
    }
  }

  private join(sweeps: readonly Statement<Sweep>[]): void {
    const { b } = this;
    const parts = sweeps.map(sweepParts);
    const main = sweeps.findLast(({ operation }) => prefixOf(operation)) ?? sweeps[sweeps.length - 1];
    const { origin } = b;
    b.origin = main.origin;
    const options = {
      width: this.atom(main.operation.width),
      sequential: main.operation.sequential,
      targets: sweeps.flatMap(({ operation }) => this.arrays(operation.targets)),
      reductions: sweeps.flatMap(({ operation }) => operation.reductions.map((operator) => this.operator(operator))),
    };
    const results = b.sweep(options, (index) => {
      b.noteFused(sweeps.filter((sweep) => sweep !== main).map((sweep) => sweep.origin));
      const iterations = sweeps.map((sweep, at) => {
        const iteration = this.iteration(sweep, index);
        parts[at].mapped.forEach((array, position) => this.rows.set(array, iteration.rows[position]));
        return iteration;
      });
      return [...iterations.flatMap(({ operands }) => operands), ...iterations.flatMap(({ rows }) => rows)];
    });
    for (const { mapped } of parts) for (const array of mapped) this.rows.delete(array);
    const roles = ["updated", "reduced", "mapped"] as const;
    const replaced = roles.flatMap((role) => parts.flatMap((part) => part[role]));
    this.bind(replaced, results);
    b.origin = origin;
  }
}
