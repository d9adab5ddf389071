/** Finds the comparisons with tunable thresholds that lead to each kernel of a function. */
import type { Definitions } from "../core/definitions.ts";
import { type Atom, type Block, is, type Statement } from "../core/ir.ts";
import { nestedIn } from "../core/traverse.ts";

export interface Threshold {
  readonly name: string;
  readonly value: Atom;
  /** What it is compared with. */
  readonly size: Atom;
}

export function thresholdsOfKernels(body: Block, definitions: Definitions): Map<Statement, readonly Threshold[]> {
  /** A threshold may apply on some devices only. */
  const nameOf = (atom: Atom): string | undefined => {
    const operation = definitions.operation(atom);
    if (operation?.kind === "tunable") return operation.name;
    return definitions.argumentsOf(atom, "select")?.slice(1).map(nameOf).find(Boolean);
  };
  const known = new Map<Atom, Threshold[]>();
  const thresholdsIn = (condition: Atom): Threshold[] => {
    const operation = definitions.operation(condition);
    if (operation?.kind !== "primitive") return [];
    const { args } = operation;
    const compared = (value: Atom, at: number) => {
      const name = args.length === 2 ? nameOf(value) : undefined;
      return name ? [{ name, value, size: args[1 - at] }] : [];
    };
    const found = known.get(condition) ?? [
      ...new Set(args[0].element === "bool" ? args.flatMap(thresholdsIn) : args.flatMap(compared)),
    ];
    known.set(condition, found);
    return found;
  };
  const kernels = new Map<Statement, readonly Threshold[]>();
  const visit = ({ statements }: Block, outer: readonly Threshold[]): void => {
    for (const statement of statements) {
      const own = is(statement, "branch") ? [...outer, ...thresholdsIn(statement.operation.condition)] : outer;
      if (is(statement, "kernel"))
        kernels.set(
          statement,
          [...new Set(own)].filter(({ name }) => statement.operation.tunables.includes(name)),
        );
      else for (const { block } of nestedIn(statement.operation)) visit(block, own);
    }
  };
  visit(body, []);
  return kernels;
}
