/** The types of applications, operators and sections. */
import type * as ast from "../syntax/ast.ts";
import { fail, fixAt } from "../syntax/diagnostics.ts";
import { textOf, type Span } from "../syntax/source.ts";
import { withInferredSizes } from "./annotations.ts";
import { infer } from "./expressions.ts";
import type { Inference } from "./inference.ts";
import { plural, quoted, type Role } from "./mismatch.ts";
import { showType } from "./show.ts";
import { freeVariables, substitute } from "./traversal.ts";
import type { BinaryOperator, Expression, FunctionType, Type, Variable } from "./tree.ts";
import { anyPart, arrow, named, overloadings, resolve, scalars } from "./types.ts";
import type { Overloading } from "./variables.ts";

const { number, integer, primitive } = overloadings;

// prettier-ignore
const operands: Readonly<Record<BinaryOperator, Overloading | "bool" | "comparable">> = {
  "+": number, "-": number, "*": number, "/": number, "%": number, "**": number,
  "//": integer, "%%": integer, "&": integer, "|": integer, "^": integer, "<<": integer, ">>": integer,
  "<": primitive, "<=": primitive, ">": primitive, ">=": primitive,
  "==": "comparable", "!=": "comparable", "&&": "bool", "||": "bool",
};

function operandType(inference: Inference, operator: BinaryOperator, span: Span): Type {
  const kind = operands[operator];
  if (kind === "bool") return scalars.bool;
  if (kind !== "comparable") return inference.overloaded(span, kind);
  const variable = inference.typeVariable(span);
  variable.needsEquality = true;
  inference.later(() => {
    if (!anyPart(named(variable), (part) => part.kind === "array")) return;
    inference.warn(span, `\`${operator}\` on arrays is deprecated`, { notes: ["write `and (map2 (==) xs ys)`"] });
  });
  return named(variable);
}

const resultType = (operator: BinaryOperator, operand: Type) =>
  operands[operator] === number || operands[operator] === integer ? operand : scalars.bool;

export function operatorType(inference: Inference, operator: BinaryOperator, span: Span): Type {
  const operand = operandType(inference, operator, span);
  return arrow(operand, arrow(operand, resultType(operator, operand)));
}

export function inferInfix(inference: Inference, written: ast.Expression & { kind: "infix" }): Expression {
  const { span } = written;
  const left = infer(inference, written.left);
  const right = infer(inference, written.right);
  const { path } = written.operator;
  const term = /^\w/.test(path[path.length - 1].name) ? undefined : inference.scope.find("terms", path);
  if (term?.kind !== "operator") return apply(inference, infer(inference, written.operator), [left, right], span, true);
  const { operator } = term;
  const operand = operandType(inference, operator, written.operator.span);
  inference.expect(operand, left, { subject: `the left operand of \`${operator}\`` });
  inference.expect(operand, right, {
    subject: `the right operand of \`${operator}\``,
    source: [left.span, "to match this"],
  });
  return inference.node({ kind: "binary", span, type: resultType(operator, operand), operator, left, right });
}

export function inferApplication(inference: Inference, written: ast.Expression & { kind: "apply" }): Expression {
  const callee = infer(inference, written.function);
  const values: Expression[] = [];
  for (const argument of written.arguments) values.push(infer(inference, argument));
  return apply(inference, callee, values, written.span, false);
}

export function inferSection(
  inference: Inference,
  written: ast.Expression & { kind: "leftSection" | "rightSection" },
): Expression {
  const { span } = written;
  const callee = infer(inference, written.operator);
  if (written.kind === "leftSection") return apply(inference, callee, [infer(inference, written.left)], span, true);
  const argument = infer(inference, written.right);
  const first = asFunction(inference, callee.type, callee, argument, 0);
  const second = asFunction(inference, first.result, callee, argument, 1);
  if (first.name && freeVariables(second.parameter).has(first.name)) {
    fail(span, "the type of this operand depends on the left one, which is missing", { notes: ["write a lambda"] });
  }
  const flipped = { ...second, fresh: false, result: { ...first, result: second.result, fresh: second.fresh } };
  const { value, result } = pass(inference, flipped, argument, { subject: `the right operand of ${nameFor(callee)}` });
  return inference.node({ kind: "section", span, type: result, function: callee, right: value });
}

function nameFor({ span }: Expression): string {
  const text = quoted(span).replaceAll("`", "");
  return text === "..." ? "this function" : `\`${text}\``;
}

export function apply(
  inference: Inference,
  callee: Expression,
  values: readonly Expression[],
  span: Span,
  isInfix: boolean,
): Expression {
  const name = nameFor(callee);
  const isRecursive = callee.kind === "name" && inference.recursion?.uses.has(callee);
  const unnamedSizeFix = isRecursive
    ? "a recursive call can change only a size that is a parameter, such as `[n]`"
    : undefined;
  const sizes: Variable[] = [];
  let { type } = callee;
  const passed = values.map((argument, position) => {
    const subject = isInfix
      ? `the ${position === 0 ? "left" : "right"} operand of ${name}`
      : `argument ${position + 1} of ${name}`;
    const { value, result } = pass(inference, asFunction(inference, type, callee, argument, position), argument, {
      subject,
      unnamedSizeFix,
    });
    type = inference.opened(result, span, `a size in the result of ${name}`, sizes);
    return value;
  });
  type = inference.withSmallSizes(type, span, sizes);
  const node = inference.node({ kind: "apply", span, type, function: callee, arguments: passed, isInfix });
  if (isRecursive) inference.recursion?.uses.set(callee, node);
  return inference.unpack(sizes, node);
}

/** `type` is what remains of the callee's type after `position` arguments. */
function asFunction(
  inference: Inference,
  type: Type,
  callee: Expression,
  argument: Expression,
  position: number,
): FunctionType {
  const known = resolve(type);
  if (known.kind === "function") return known;
  const wanted = arrow(inference.anyType(argument.span), inference.anyType(callee.span));
  const clash = inference.unify(wanted, type, callee.span);
  if (!clash) return wanted;
  const labels = [[callee.span, `has type ${showType(callee.type)}`] as const];
  if (position > 0) {
    fail(argument.span, `${nameFor(callee)} takes ${plural(position, "argument")}, so this is one too many`, {
      labels,
    });
  }
  const isIndex = argument.kind === "array" && known.kind === "array";
  const notes = isIndex
    ? ["to index an array, leave no space before `[`"]
    : clash.kind === "lifting"
      ? [`${clash.reason} cannot be a function`]
      : [];
  const space = { ...callee.span, start: callee.span.end, end: argument.span.start };
  const fixes = isIndex && /^ +$/.test(textOf(space)) ? [fixAt(space, "Remove the space before `[`", "")] : [];
  fail(callee.span, "this is given an argument, but is not a function", { labels, notes, fixes });
}

function pass(inference: Inference, type: FunctionType, argument: Expression, role: Role) {
  const parameter = resolve(type.parameter);
  const mayHide = parameter.kind === "exists" || parameter.kind === "record" || parameter.kind === "sum";
  inference.expect(mayHide ? withInferredSizes(inference, parameter) : parameter, argument, role);
  if (!type.name) return { value: argument, result: type.result };
  const { size, expression } = inference.asSize(argument);
  return { value: expression, result: substitute(type.result, new Map([[type.name, size]])) };
}
