/** Turns a nest into one kernel, if a kernel can run it. */
import type { Builder } from "../core/builder.ts";
import {
  asArray,
  type Atom,
  i64,
  is,
  isArray,
  type Operator,
  range,
  type Schedule,
  type Statement,
  type Sweep,
  type Variable,
} from "../core/ir.ts";
import { operatorsOf, prefixOf } from "../core/sweeps.ts";
import { canFail, contains, forEachStatement, freeVariables, nestedIn, someStatement } from "../core/traverse.ts";
import { type Destination, rowDestination } from "../memory/allocate.ts";
import { KernelAllocator } from "../memory/kernel-allocator.ts";
import { withoutDeadCode } from "../passes/dead-code.ts";
import type { PassContext } from "../passes/pass.ts";
import { byteSize } from "../syntax/primitive-types.ts";
import { BlockAllocator } from "./block-allocator.ts";
import { enter, freeInNest, invariantIn, type Nest, widthsOf } from "./nest.ts";
import { exchangeBytes, sharedAlignment, sharedLockBytes } from "./resources.ts";

export interface LaunchOptions {
  readonly schedule: Schedule;
  readonly tunables: readonly string[];
  /** Stores rows so that neighbouring threads write neighbouring elements, and yields transposed views. */
  readonly interleavesRows?: boolean;
  readonly reason?: string;
}

/** Where a launch is emitted. */
export interface Site {
  readonly b: Builder;
  readonly context: PassContext;
}

export function launch(
  { b, context }: Site,
  nest: Nest,
  options: LaunchOptions,
): { results: Atom[]; isRegular: boolean } {
  const { schedule, tunables, reason } = options;
  const widths = widthsOf(nest);
  const last = widths.length - 1;
  const rows = nest.body.results;
  const isInterleaved = (row: Atom) => options.interleavesRows === true && isArray(row);
  const arrays = rows.map((row) => {
    const shape = isInterleaved(row)
      ? [...widths.slice(0, last), ...row.shape, widths[last]]
      : [...widths, ...row.shape];
    return b.name(b.scratch({ element: row.element, shape }, reason), isArray(row) ? row.hint : "");
  });
  const destination = (array: Variable, row: Atom, indices: Atom[]): Destination => {
    if (!isInterleaved(row)) return rowDestination(b, array, indices);
    const selection = [...indices.slice(0, last), ...row.shape.map((size) => range(i64(0), size)), indices[last]];
    return { target: array, indices, view: () => asArray(b.slice(array, selection)) };
  };
  const isSize = (variable: Variable) =>
    variable.element === "i64" && !isArray(variable) && b.facts.provesGap(i64(0), variable, 0n);
  const bounds = [...freeInNest(nest)]
    .flatMap(({ shape }) => shape)
    .concat(widths, [...freeInNest(nest)].filter(isSize));
  const allocator = new (schedule.kind === "blocks" ? BlockAllocator : KernelAllocator)(b, b.depth, bounds, context);
  const updated = b.kernel(widths, { schedule, tunables, targets: [...nest.targets, ...arrays] }, (indices) => {
    const destinations = arrays.map((array, at) => destination(array, rows[at], indices));
    enter(allocator, nest, indices).run(nest.body, destinations);
  });
  const results = updated.map((array, at) => {
    const row = rows[at - nest.targets.length];
    if (!row || !isInterleaved(row)) return array;
    const order = [...array.shape.keys()];
    return b.permute(array, [...order.slice(0, last), order.length - 1, ...order.slice(last, -1)]);
  });
  return { results, isRegular: allocator.isRegular };
}

/** The body that a launch would have, or nothing if it needs memory that the host cannot size. */
function rehearse(site: Site, nest: Nest, schedule: Schedule): readonly Statement[] | undefined {
  if (!nest.body.results.every((row) => row.shape.every(invariantIn(nest)))) return undefined;
  let isRegular = true;
  const trial = site.b.block(false, () => {
    const launched = launch(site, nest, { schedule, tunables: [] });
    isRegular = launched.isRegular;
    return launched.results;
  });
  const kernel = withoutDeadCode(trial).statements.find((statement) => is(statement, "kernel"));
  return isRegular ? (kernel?.operation.body.statements ?? []) : undefined;
}

export function runsInThreads(site: Site, nest: Nest): boolean {
  const makesArrays = someStatement(nest.body.statements, ({ results }) => results.some(isArray));
  return !makesArrays || rehearse(site, nest, { kind: "threads" }) !== undefined;
}

/** The shared memory that a block would need, in bytes, or nothing if blocks cannot run the nest. */
export function sharedBytes(site: Site, nest: Nest): Atom | undefined {
  const { b } = site;
  const body = rehearse(site, nest, { kind: "blocks", threads: i64(1), teams: i64(1) });
  if (!body) return undefined;
  const sizes: Atom[] = [];
  const operators: Operator[] = [];
  const visit = (statements: readonly Statement[]): boolean =>
    statements.every((statement) => {
      const { operation, results } = statement;
      if (operation.kind === "scratch") {
        sizes.push(b.multiply(i64(byteSize[results[0].element]), ...operation.shape), i64(sharedAlignment));
      }
      if (!is(statement, "sweep") || statement.operation.sequential) {
        return nestedIn(operation).every(({ block }) => visit(block.statements));
      }
      operators.push(...operatorsOf(statement.operation));
      return isCooperative(statement);
    });
  if (!visit(body) || operators.some(({ body }) => canFail(body.statements) || contains(body.statements, "scratch")))
    return undefined;
  return sizes.reduce(
    (sum, size) => b.add(sum, size),
    i64(exchangeBytes(site.context.backend, operators) + sharedLockBytes(body) + sharedAlignment),
  );
}

/** Whether the threads of a block can share out a sweep. */
function isCooperative(statement: Statement<Sweep>): boolean {
  const { body } = statement.operation;
  const prefix = prefixOf(statement.operation);
  if (!prefix) return true;
  // Only scalars can be kept in registers while the block scans.
  const at = body.statements.indexOf(prefix);
  const arrays = new Set<Variable>();
  forEachStatement(body.statements.slice(0, at), ({ results }) =>
    results.filter(isArray).forEach((array) => arrays.add(array)),
  );
  return body.statements
    .slice(at)
    .every((later) => ![...freeVariables(later)].some((variable) => arrays.has(variable)));
}
