/** Which arrays of a function may share memory, and where that memory is consumed. */
import type { Definitions } from "./definitions.ts";
import { type Atom, type Definition, isArray, type Loop, type Operation, type Statement, type Variable } from "./ir.ts";
import { forEachStatement, freeVariables } from "./traverse.ts";

/** The arrays that an operation itself consumes. */
function consumedDirectly(operation: Operation): readonly Atom[] {
  switch (operation.kind) {
    case "update":
      return [operation.array];
    case "sweep":
    case "kernel":
      return operation.targets;
    case "call":
      return operation.args.filter((_, at) => operation.callee.parameters[at]?.consumed);
    default:
      return [];
  }
}

/**
 * Whether a loop's parameter is one that each iteration overwrites, and then replaces by another parameter, as in double
 * buffering. Being consumed, it shares memory with nothing else that the iteration sees.
 */
function isSpare({ parameters, body }: Loop, at: number): boolean {
  const [parameter, next] = [parameters[at], body.results[at]];
  return (
    isArray(parameter) &&
    parameters.some((other) => other === next && other !== parameter) &&
    body.statements.some(({ operation }) => consumedDirectly(operation).includes(parameter))
  );
}

const nothing: ReadonlySet<Variable> = new Set();

/** Arrays fall into classes. Two in different classes never share memory while both are in use. */
export class Aliases {
  private readonly parents = new Map<Variable, Variable>();
  private readonly consumedClasses: ReadonlySet<Variable>;
  private readonly consumption = new Map<Statement, ReadonlySet<Variable>>();

  constructor(statements: readonly Statement[]) {
    forEachStatement(statements, (statement) => this.link(statement));
    this.consumedClasses = this.consumedIn(statements);
  }

  static of(definition: Definition): Aliases {
    return new Aliases(definition.body.statements);
  }

  classOf(array: Variable): Variable {
    let root = array;
    for (let parent = this.parents.get(root); parent; parent = this.parents.get(root)) root = parent;
    if (root !== array) this.parents.set(array, root);
    return root;
  }

  isEverConsumed(array: Variable): boolean {
    return this.consumedClasses.has(this.classOf(array));
  }

  /** The classes that a statement consumes, at any depth. */
  consumedBy(statement: Statement): ReadonlySet<Variable> {
    const { kind } = statement.operation;
    if (kind === "primitive" || kind === "index") return nothing;
    const classes = this.consumption.get(statement) ?? this.consumedIn([statement]);
    this.consumption.set(statement, classes);
    return classes;
  }

  /** Whether `writer` may overwrite something that `reader` reads, so that `reader` must come first. */
  clobbers(writer: Statement, reader: Statement): boolean {
    const consumed = this.consumedBy(writer);
    if (consumed.size === 0) return false;
    for (const variable of freeVariables(reader)) if (consumed.has(this.classOf(variable))) return true;
    return false;
  }

  private consumedIn(statements: readonly Statement[]): Set<Variable> {
    const classes = new Set<Variable>();
    forEachStatement(statements, ({ operation }) => {
      if (operation.kind === "primitive" || operation.kind === "index") return;
      const taken = operation.kind === "loop" ? operation.initial.filter((_, at) => isSpare(operation, at)) : [];
      for (const array of [...consumedDirectly(operation), ...taken])
        if (isArray(array)) classes.add(this.classOf(array));
    });
    return classes;
  }

  private join(a: Atom, b: Atom): void {
    if (!isArray(a) || !isArray(b)) return;
    const [from, to] = [this.classOf(a), this.classOf(b)];
    if (from !== to) this.parents.set(from, to);
  }

  private link({ results, operation }: Statement): void {
    if (!results.some(isArray)) return;
    const joinEach = (...lists: (readonly Atom[])[]) =>
      lists.forEach((list) => list.forEach((atom, at) => this.join(results[at], atom)));
    switch (operation.kind) {
      case "slice":
      case "permute":
      case "reshape":
        return joinEach([operation.array]);
      case "opaque":
        return joinEach([operation.value]);
      case "branch":
        return joinEach(operation.whenTrue.results, operation.whenFalse.results);
      case "loop":
        operation.parameters.forEach((parameter, at) => isSpare(operation, at) || this.join(results[at], parameter));
        return joinEach(operation.initial, operation.body.results);
      case "call":
        for (const result of results) {
          for (const other of [...operation.args, ...results])
            if (other.element === result.element) this.join(result, other);
        }
        return;
      default:
        return;
    }
  }
}

/**
 * The array that this one is the latest version of: the two have the very same place in memory.
 * Updates, and the branches and loops that only update, are followed backwards.
 */
export function firstVersion(definitions: Definitions, array: Atom): Atom {
  for (let current = array; ;) {
    const previous = previousVersion(definitions, current);
    if (!previous) return current;
    current = previous;
  }
}

/** Finding it looks through whole loops and branches, so it is worked out once. Variables never change their meaning. */
const previousVersions = new WeakMap<Atom, Atom | undefined>();

export function previousVersion(definitions: Definitions, array: Atom): Atom | undefined {
  const statement = definitions.statement(array);
  if (!statement || !isArray(array)) return undefined;
  if (!previousVersions.has(array)) previousVersions.set(array, findPreviousVersion(definitions, statement, array));
  return previousVersions.get(array);
}

function findPreviousVersion(definitions: Definitions, statement: Statement, array: Variable): Atom | undefined {
  const { operation } = statement;
  const at = statement.results.indexOf(array);
  switch (operation.kind) {
    case "update":
      return operation.array;
    case "opaque":
      return operation.value;
    case "reshape":
      return operation.shape.length === operation.array.shape.length ? operation.array : undefined;
    case "sweep":
    case "kernel":
      return operation.targets[at];
    case "loop": {
      const isInPlace = firstVersion(definitions, operation.body.results[at]) === operation.parameters[at];
      return isInPlace ? operation.initial[at] : undefined;
    }
    case "branch": {
      const free = freeVariables(statement);
      const [yes, no] = [operation.whenTrue, operation.whenFalse].map((side) => side.results[at]);
      if (firstVersion(definitions, yes) !== firstVersion(definitions, no)) return undefined;
      let outer: Atom | undefined = yes;
      while (outer?.kind === "variable" && !free.has(outer)) outer = previousVersion(definitions, outer);
      return outer;
    }
    default:
      return undefined;
  }
}
