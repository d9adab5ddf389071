/** The one visitor: the operands, nested blocks and bound variables of every operation. */
import { Definitions } from "./definitions.ts";
import type { Atom, Block, Operation, Operator, Selection, Statement, Variable } from "./ir.ts";

const none: readonly never[] = [];

const selectionAtoms = (selection: Selection): Atom[] =>
  selection.flatMap((part) => (part.kind === "range" ? [part.start, part.count, part.stride] : [part]));

/** The atoms that an operation uses itself, leaving out what its blocks use. */
export function operandsOf(operation: Operation): readonly Atom[] {
  switch (operation.kind) {
    case "primitive":
    case "call":
      return operation.args;
    case "assert":
      return [operation.condition, ...operation.message.filter((part) => typeof part !== "string")];
    case "index":
      return [operation.array, ...operation.indices];
    case "slice":
      return [operation.array, ...selectionAtoms(operation.selection)];
    case "permute":
      return [operation.array];
    case "reshape":
      return [operation.array, ...operation.shape];
    case "opaque":
    case "trace":
      return [operation.value];
    case "literal":
      return operation.rows;
    case "scratch":
      return operation.shape;
    case "update":
      return [operation.array, operation.value, ...selectionAtoms(operation.selection)];
    case "limit":
    case "tunable":
      return none;
    case "branch":
      return [operation.condition];
    case "loop":
      return operation.counter ? [operation.counter.count, ...operation.initial] : operation.initial;
    case "sweep":
      return [operation.width, ...operation.targets, ...operation.reductions.flatMap((operator) => operator.neutral)];
    case "prefix":
      return [...operation.initial, ...operation.values, ...operation.operator.neutral];
    case "accumulate":
      return [...operation.targets, ...operation.indices, ...operation.values, ...(operation.operator?.neutral ?? [])];
    case "kernel": {
      const { space, targets, schedule } = operation;
      return [
        ...space.map(({ width }) => width),
        ...targets,
        ...(schedule.kind === "blocks" ? [schedule.threads, schedule.teams] : []),
      ];
    }
  }
}

export interface Nested {
  /** The variables that the operation binds for the block. */
  readonly bound: readonly Variable[];
  readonly block: Block;
}

const nestedInOperator = ({ left, right, body }: Operator): Nested => ({
  bound: [...left, ...right],
  block: body,
});

export function nestedIn(operation: Operation): readonly Nested[] {
  switch (operation.kind) {
    case "branch":
      return [
        { bound: none, block: operation.whenTrue },
        { bound: none, block: operation.whenFalse },
      ];
    case "loop": {
      const { parameters, counter, body } = operation;
      return [{ bound: counter ? [counter.index, ...parameters] : parameters, block: body }];
    }
    case "sweep":
      return [{ bound: [operation.index], block: operation.body }, ...operation.reductions.map(nestedInOperator)];
    case "kernel":
      return [{ bound: operation.space.map(({ index }) => index), block: operation.body }];
    case "prefix":
    case "accumulate":
      return operation.operator ? [nestedInOperator(operation.operator)] : none;
    default:
      return none;
  }
}

/** The operation with each nested block replaced. The same object if none changed. */
export function mapBlocks(operation: Operation, change: (block: Block) => Block): Operation {
  if (nestedIn(operation).length === 0) return operation;
  const withBody = <Holder extends { readonly body: Block }>(holder: Holder): Holder => {
    const body = change(holder.body);
    return body === holder.body ? holder : { ...holder, body };
  };
  switch (operation.kind) {
    case "branch": {
      const [whenTrue, whenFalse] = [change(operation.whenTrue), change(operation.whenFalse)];
      const same = whenTrue === operation.whenTrue && whenFalse === operation.whenFalse;
      return same ? operation : { ...operation, whenTrue, whenFalse };
    }
    case "loop":
    case "kernel":
      return withBody(operation);
    case "sweep": {
      const reductions = operation.reductions.map(withBody);
      const same = reductions.every((operator, at) => operator === operation.reductions[at]);
      return withBody(same ? operation : { ...operation, reductions });
    }
    case "prefix":
    case "accumulate": {
      const operator = operation.operator && withBody(operation.operator);
      return !operator || operator === operation.operator ? operation : { ...operation, operator };
    }
    default:
      return operation;
  }
}

/** Visits statements at every depth, each before those inside it. */
export function forEachStatement(statements: readonly Statement[], visit: (statement: Statement) => void): void {
  for (const statement of statements) {
    visit(statement);
    for (const { block } of nestedIn(statement.operation)) forEachStatement(block.statements, visit);
  }
}

export function someStatement(statements: readonly Statement[], test: (statement: Statement) => boolean): boolean {
  for (const statement of statements) {
    if (test(statement)) return true;
    for (const { block } of nestedIn(statement.operation)) if (someStatement(block.statements, test)) return true;
  }
  return false;
}

export const contains = (statements: readonly Statement[], ...kinds: Operation["kind"][]): boolean =>
  someStatement(statements, ({ operation }) => kinds.includes(operation.kind));

const failing = new WeakMap<Operation, boolean>();

function mayFail({ operation }: Statement): boolean {
  const nested = nestedIn(operation);
  if (nested.length === 0) return operation.kind === "assert" || operation.kind === "call";
  const fails = failing.get(operation) ?? nested.some(({ block }) => canFail(block.statements));
  failing.set(operation, fails);
  return fails;
}

/** A call is taken to be able to fail. */
export const canFail = (statements: readonly Statement[]): boolean => statements.some(mayFail);

export function countStatements(statements: readonly Statement[]): number {
  let count = 0;
  forEachStatement(statements, () => count++);
  return count;
}

export function definitionsIn(block: Block): Definitions {
  const definitions = new Definitions();
  forEachStatement(block.statements, (statement) => definitions.record(statement));
  return definitions;
}

function addUses(atoms: readonly Atom[], into: Set<Variable>): void {
  for (const atom of atoms) {
    if (atom.kind === "constant") continue;
    into.add(atom);
    if (atom.shape.length > 0) addUses(atom.shape, into);
  }
}

/** Most statements are these, and need no more than their operands. */
const isScalarOperation = ({ kind }: Operation) => kind === "primitive" || kind === "index";

/** Statements never change, so what one uses is worked out once. */
const freeVariableCache = new WeakMap<Statement, ReadonlySet<Variable>>();

/** The variables from outside that a statement needs. An array brings the variables in its shape. */
export function freeVariables(statement: Statement): ReadonlySet<Variable> {
  const isPlain = isScalarOperation(statement.operation);
  const known = isPlain ? undefined : freeVariableCache.get(statement);
  if (known) return known;
  const free = new Set<Variable>();
  addUses(operandsOf(statement.operation), free);
  if (isPlain) return free;
  for (const nested of nestedIn(statement.operation)) for (const variable of freeIn(nested)) free.add(variable);
  for (const result of statement.results) addUses(result.shape, free);
  for (const result of statement.results) free.delete(result);
  freeVariableCache.set(statement, free);
  return free;
}

function addFreeVariables(statement: Statement, into: Set<Variable>): void {
  if (isScalarOperation(statement.operation)) addUses(operandsOf(statement.operation), into);
  else for (const variable of freeVariables(statement)) into.add(variable);
}

export function freeIn({ bound, block }: Nested): Set<Variable> {
  const free = new Set<Variable>();
  addUses(block.results, free);
  for (const variable of bound) addUses(variable.shape, free);
  for (const statement of block.statements) addFreeVariables(statement, free);
  for (const statement of block.statements) for (const result of statement.results) free.delete(result);
  for (const variable of bound) free.delete(variable);
  return free;
}

export const freeInBlock = (block: Block): Set<Variable> => freeIn({ bound: none, block });

/** Tells the atoms that have their values before a statement starts. */
export function knownBefore(statement: Statement): (atom: Atom) => boolean {
  const free = freeVariables(statement);
  return (atom) => atom.kind === "constant" || free.has(atom);
}

/** What an operator needs from outside: its neutral elements, and what its body uses. */
export const usedByOperator = (operator: Operator): Atom[] => [
  ...operator.neutral,
  ...freeIn(nestedInOperator(operator)),
];

export function usesAny(statement: Statement, variables: ReadonlySet<Variable>): boolean {
  const { operation } = statement;
  if (operation.kind === "primitive")
    return operation.args.some((arg) => arg.kind === "variable" && variables.has(arg));
  for (const variable of freeVariables(statement)) if (variables.has(variable)) return true;
  return false;
}

/** The seeds, and every variable defined among the statements, at any depth, whose value may depend on one. */
export function dependents(seeds: Iterable<Variable>, statements: readonly Statement[]): Set<Variable> {
  const found = new Set(seeds);
  forEachStatement(statements, (statement) => {
    if (!usesAny(statement, found)) return;
    for (const result of statement.results) found.add(result);
    if (statement.operation.kind === "loop")
      for (const parameter of statement.operation.parameters) found.add(parameter);
  });
  return found;
}

/** The statements of a list that the given atoms need, in order. */
export function backwardSlice(statements: readonly Statement[], atoms: Iterable<Atom>): Statement[] {
  const needed = new Set<Variable>();
  addUses([...atoms], needed);
  const slice: Statement[] = [];
  for (const statement of statements.toReversed()) {
    if (!statement.results.some((result) => needed.has(result))) continue;
    slice.push(statement);
    addFreeVariables(statement, needed);
  }
  return slice.reverse();
}
