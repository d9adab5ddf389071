/**
 * A kernel is compiled when it is first launched, so the runtime can give it its sizes as constants. This finds the
 * parameters for which that is likely to last, and says how far loops can be unrolled once they are known.
 */
import { isSlow } from "../../core/primitives.ts";
import { isFloat } from "../../syntax/primitive-types.ts";
import type { Argument, Code, Command, Expression, Scalar } from "../code.ts";
import { visitArgument, walk } from "../walk.ts";
import { call, infix, integer, numberOf, primitive, product, sum } from "../writer.ts";

/** The runtime tracks this many of a kernel's parameters. */
const mostParameters = 64;

/** A parameter is stable unless it changes with a loop of the host that is around the launch. */
export function markStableParameters(code: Code, varying = new Set<Scalar>(), isInLoop = false): void {
  const varies = (value: Expression) => {
    let found = false;
    visitArgument(value, (part) => {
      found ||= part.kind === "scalar" ? varying.has(part) : part.kind === "load" && isInLoop;
    });
    return found;
  };
  for (const command of code) {
    if (command.kind === "declare" || command.kind === "assign") {
      if (command.value && !command.scalar.isSteady && varies(command.value)) varying.add(command.scalar);
    } else if (command.kind === "if") {
      for (const side of [command.whenTrue, command.whenFalse]) {
        if (varies(command.condition)) for (const scalar of assignedIn(side)) varying.add(scalar);
        markStableParameters(side, varying, isInLoop);
      }
    } else if (command.kind === "for" || command.kind === "while") {
      const carried = [...assignedIn(command.body), ...(command.kind === "for" ? [command.index] : [])];
      markStableParameters(command.body, new Set([...varying, ...carried]), true);
      if (isInLoop) for (const scalar of carried) varying.add(scalar);
    } else if (command.kind === "launch") {
      for (const each of command.code.parameters.slice(0, mostParameters))
        if (each.kind === "scalar" && !isFloat(each.type) && !varying.has(each)) command.code.stable.push(each);
    }
  }
}

/** The scalars that code changes but does not declare. */
function assignedIn(code: Code): Set<Scalar> {
  const assigned = new Set<Scalar>();
  const declared = new Set<Scalar>();
  const note = (command: Command) => {
    if (command.kind === "declare") declared.add(command.scalar);
    if (command.kind === "assign" && !declared.has(command.scalar) && !command.scalar.isSteady)
      assigned.add(command.scalar);
  };
  walk(code, note, () => {});
  return assigned;
}

type For = Extract<Command, { kind: "for" }>;

/** In commands. Unrolling is worth more where it lets an array live in registers. */
const budgets = { plain: 1500, withPrivateArrays: 6000, partial: 80 };
const mostTurns = 64;
const partialFactor = 4;
const slowWeight = 40;

function weightOf(value: Expression | undefined): number {
  let weight = 1;
  const weigh = (part: Argument) =>
    (weight += part.kind === "primitive" && isSlow(part.name) && isFloat(part.type) ? slowWeight : 0);
  if (value) visitArgument(value, weigh);
  return weight;
}

/** A constant expression for the number of copies to make of a loop's body, given the stable parameters. */
export function unrollFactor(loop: For, stable: readonly Scalar[]): Expression | undefined {
  const bounds = new Map<Argument, Expression>(stable.map((each) => [each, call("i64", "kz_known", each)]));
  const turnsOf = ({ start, end, index, next }: For) => {
    const isCounted = numberOf(start) === 0 && next.kind === "infix" && numberOf(next.args[1]) === 1;
    const turns = !isCounted ? undefined : end.kind === "constant" ? integer(Number(end.value)) : bounds.get(end);
    if (turns) bounds.set(index, turns);
    return turns;
  };
  let usesPrivate = false;
  const workOf = (code: Code, depth: number): Expression | undefined => {
    let [plain, nested]: [number, Expression] = [0, integer(0)];
    for (const command of code) {
      if (command.kind === "while" || depth > 3) return undefined;
      if (command.kind === "store") usesPrivate ||= command.memory.space === "private";
      if (command.kind !== "origin")
        plain += "value" in command && command.kind !== "trace" ? weightOf(command.value) : 1;
      const turns = command.kind === "for" ? turnsOf(command) : integer(1);
      const parts =
        command.kind === "if" ? [command.whenTrue, command.whenFalse] : "body" in command ? [command.body] : [];
      for (const part of parts) {
        const work = turns && workOf(part, depth + Number(command.kind === "for"));
        if (!work) return undefined;
        nested = sum(nested, product(turns, work));
      }
    }
    return sum(nested, plain);
  };
  const turns = turnsOf(loop);
  const work = workOf(loop.body, 0);
  if (!work) return undefined;
  const partial = integer((numberOf(work) ?? Infinity) <= budgets.partial ? partialFactor : 1);
  if (!turns) return loop.hint === "batched" ? partial : undefined;
  const budget = usesPrivate ? budgets.withPrivateArrays : budgets.plain;
  const whole = product(turns, work);
  const fits = infix(infix(whole, "<=", budget), "&&", infix(turns, "<=", mostTurns));
  if (whole.kind !== "constant") return primitive("select", fits, turns, partial);
  return Number(whole.value) > 0 && Number(whole.value) <= budget && Number(numberOf(turns)) <= mostTurns
    ? turns
    : undefined;
}
