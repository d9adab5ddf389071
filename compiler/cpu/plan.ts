/** Which sweeps run several iterations at once, in lanes, and which of their loops the lanes then share. */
import { previousVersion } from "../core/aliases.ts";
import type { Definitions } from "../core/definitions.ts";
import { type Atom, is, isArray, type Loop, type Statement, type Sweep } from "../core/ir.ts";
import { plainOperation } from "../core/operators.ts";
import { isSlow, type PrimitiveName } from "../core/primitives.ts";
import { hasLoops, isLight, prefixOf, writesOutside } from "../core/sweeps.ts";
import { canFail, contains, dependents, nestedIn, someStatement } from "../core/traverse.ts";
import { stepper } from "../gpu/access.ts";
import { isFloat, type PrimitiveType } from "../syntax/primitive-types.ts";

export interface LanePlan {
  readonly lanes: number;
  /** The loops that all lanes go through together. */
  readonly joined: ReadonlySet<Statement>;
  /** Whether each lane has its own partial results of the sweep's reductions. */
  readonly reducesApart: boolean;
}

/** Two or more vectors on most processors, which hides the latency of an addition. */
export const vectorLanes = 16;
/** Where the lanes work on rows of their own, they are no vector, but still keep the processor busy in turn. */
const scalarLanes = 4;

export function planLanes(definitions: Definitions, statement: Statement<Sweep>): LanePlan | undefined {
  const { width, reductions, body, sequential } = statement.operation;
  if (sequential || (width.kind === "constant" && Number(width.value) < vectorLanes)) return undefined;
  if (hasLoops(body.statements)) return new Planner(definitions, statement).plan();
  // The C compiler regroups a plain reduction of integers by itself.
  const needsHelp = reductions.some((operator) => isFloat(operator.neutral[0].element) || !plainOperation(operator));
  const suits =
    needsHelp &&
    reductions.every(({ commutative, body }) => commutative && body.statements.every(isLight)) &&
    !prefixOf(statement.operation) &&
    !canFail([statement]) &&
    !contains(body.statements, "scratch", "literal", "update");
  return suits ? { lanes: vectorLanes, joined: new Set(), reducesApart: true } : undefined;
}

/** Whether processors can do an operation on vectors. */
export const hasInstruction = (name: PrimitiveName, element: PrimitiveType): boolean =>
  !isSlow(name) || name === "sqrt" || (name === "div" && isFloat(element));

class Planner {
  private readonly definitions: Definitions;
  private readonly sweep: Sweep;
  private readonly varying: ReadonlySet<Atom>;
  private readonly across: ReturnType<typeof stepper>;
  private readonly joined = new Set<Statement>();
  private isVector = true;

  constructor(definitions: Definitions, { operation }: Statement<Sweep>) {
    this.definitions = definitions;
    this.sweep = operation;
    this.varying = dependents([operation.index], operation.body.statements);
    this.across = stepper(definitions, operation.index, operation.body.statements);
  }

  plan(): LanePlan | undefined {
    const { statements } = this.sweep.body;
    if (contains(statements, "call", "literal", "trace") || !this.visit(statements, true) || this.joined.size === 0)
      return undefined;
    return { lanes: this.isVector ? vectorLanes : scalarLanes, joined: this.joined, reducesApart: false };
  }

  /** Whether lanes can run these statements. Each array must be where it is for all of them, or be made at the top. */
  private visit(statements: readonly Statement[], isTop: boolean): boolean {
    return statements.every((statement) => {
      const { operation, results } = statement;
      if (operation.kind === "scratch") return isTop && !operation.shape.some((size) => this.varying.has(size));
      const moves = (result: Atom) => isArray(result) && !previousVersion(this.definitions, result);
      if (!isLight(statement) && results.some(moves)) return false;
      if (!(is(statement, "sweep") || is(statement, "loop")) || !this.gainsByJoining(statement)) return true;
      const inner = statement.operation.body.statements;
      const before = this.joined.size;
      const suits = this.visit(inner, false);
      if (this.joined.size > before || !hasLoops(inner)) this.joined.add(statement);
      return suits;
    });
  }

  private gainsByJoining(statement: Statement<Sweep | Loop>): boolean {
    const { operation, results } = statement;
    const { statements } = operation.body;
    const counter = operation.kind === "sweep" ? { index: operation.index, count: operation.width } : operation.counter;
    if (canFail([statement]) || contains([statement], "scratch", "prefix")) return false;
    if (!counter) return !results.some(isArray) && !someStatement(statements, (each) => !isSpeculable(each));
    if (this.varying.has(counter.count) || writesOutside([statement], true).some((each) => each.operation.operator))
      return false;
    const inLoop: ReadonlySet<Atom> = dependents([counter.index, ...nestedIn(operation)[0].bound], statements);
    const walksOwnRow = (each: Statement) =>
      is(each, "index") &&
      inLoop.has(each.results[0]) &&
      (this.varying.has(each.operation.array) || this.across(each.operation.indices) === "far");
    if (someStatement(statements, walksOwnRow)) {
      const isChain = operation.kind === "loop" && !hasLoops(statements) && !isMapInPlace(operation);
      this.isVector &&= !isChain;
      return isChain;
    }
    if (!results.some(isArray)) return true;
    // A map is a vector by itself, unless it reads down columns.
    const along = stepper(this.definitions, counter.index, statements);
    return (
      !hasLoops(statements) &&
      statements.some(
        (each) =>
          is(each, "index") &&
          along(each.operation.indices) === "far" &&
          this.across(each.operation.indices) === "next",
      )
    );
  }
}

/** Whether each step of a loop touches only its own element of what it carries, and so waits for no other. */
function isMapInPlace({ parameters, counter, body }: Loop): boolean {
  const carried: readonly Atom[] = parameters;
  const looksElsewhere = (each: Statement) =>
    is(each, "index") && carried.includes(each.operation.array) && each.operation.indices.at(-1) !== counter?.index;
  return parameters.every(isArray) && !someStatement(body.statements, looksElsewhere);
}

/** A lane that has left a `while` loop goes through its body all the same. */
const isSpeculable = ({ operation }: Statement) =>
  operation.kind === "branch" ||
  (operation.kind === "primitive" && hasInstruction(operation.name, operation.args[0].element));
