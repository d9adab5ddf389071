/** The types of expressions. Arrays, applications, functions and control flow each have a file of their own. */
import type * as ast from "../syntax/ast.ts";
import { fail, unlessFaulty } from "../syntax/diagnostics.ts";
import { textOf, type Span } from "../syntax/source.ts";
import { elaborate, withInferredSizes } from "./annotations.ts";
import { inferApplication, inferInfix, inferSection, operatorType } from "./applications.ts";
import { inferArray, inferIndex, inferRange, inferUpdate } from "./arrays.ts";
import { inferBlock, inferIf, inferMatch } from "./control.ts";
import { inferLambda } from "./functions.ts";
import type { Inference } from "./inference.ts";
import { inferLoop } from "./loops.ts";
import { asStructure, requireDistinct, suggestion, type Value } from "./scope.ts";
import { showType } from "./show.ts";
import { selectorParameter } from "./traversal.ts";
import type { Expression, Type, Variable } from "./tree.ts";
import {
  arrayOf,
  constantSize,
  inOrder,
  mapValues,
  nameOf,
  numbered,
  overloadings,
  resolve,
  scalars,
  sizeOf,
  sizeVariableOf,
} from "./types.ts";
import { Local } from "./variables.ts";

/** In a lenient scope, an expression with an error counts as a hole. */
export function infer(inference: Inference, written: ast.Expression): Expression {
  if (!inference.scope.isLenient) return inferSound(inference, written);
  const found = unlessFaulty(() => inferSound(inference, written));
  return found ?? inferSound(inference, { kind: "hole", span: written.span });
}

function inferSound(inference: Inference, written: ast.Expression): Expression {
  const { span } = written;
  switch (written.kind) {
    case "literal":
      return inference.literal(written);
    case "name":
      return inferName(inference, written);
    case "string": {
      const bytes = new TextEncoder().encode(written.text);
      return { kind: "string", span, type: arrayOf(constantSize(bytes.length, span), scalars.u8), bytes };
    }
    case "hole":
      return inference.node({ kind: "hole", span, type: inference.anyType(span) });
    case "tuple":
    case "record":
      return inferRecord(inference, written);
    case "array":
      return inferArray(inference, written);
    case "constructor": {
      const payload = written.payload.map((value) => infer(inference, value));
      const constructors = new Map([[written.name, payload.map(({ type }) => type)]]);
      const type: Type = { kind: "sum", constructors, rest: inference.rest(span, "sum") };
      return inference.node({ kind: "constructor", span, type, name: written.name, payload });
    }
    case "select": {
      const value = infer(inference, written.value);
      const { step } = written;
      return step.kind === "field"
        ? project(inference, value, step.field, span)
        : inferIndex(inference, value, step, span);
    }
    case "open":
      return inference.scope.opening(inference.scope.structure(written.path), () => infer(inference, written.body));
    case "apply":
      return inferApplication(inference, written);
    case "infix":
      return inferInfix(inference, written);
    case "leftSection":
    case "rightSection":
      return inferSection(inference, written);
    case "selector":
      return inferLambda(inference, selectorLambda(written));
    case "unary": {
      const { operator } = written;
      const operand = infer(inference, written.operand);
      const overloading = operator === "-" ? overloadings.number : overloadings.bits;
      inference.expectOverloading(operand, overloading, `the operand of \`${operator}\``);
      return inference.node({ kind: "unary", span, type: operand.type, operator, operand });
    }
    case "ascription":
    case "coerce":
      return inferAnnotated(inference, written);
    case "range":
      return inferRange(inference, written);
    case "update":
      return inferUpdate(inference, infer(inference, written.target), written);
    case "if":
      return inferIf(inference, written);
    case "match":
      return inferMatch(inference, written);
    case "block":
      return inferBlock(inference, written);
    case "loop":
      return inferLoop(inference, written);
    case "lambda":
      return inferLambda(inference, written);
    case "assert": {
      const condition = check(inference, written.condition, scalars.bool, "the condition of `assert`");
      const body = infer(inference, written.body);
      return inference.node({ kind: "assert", span, type: body.type, condition, body });
    }
    case "attribute": {
      const body = infer(inference, written.body);
      return inference.node({ kind: "attribute", span, type: body.type, attribute: written.attribute, body });
    }
  }
}

export function check(inference: Inference, written: ast.Expression, type: Type, subject: string): Expression {
  const expression = infer(inference, written);
  inference.expect(type, expression, { subject });
  return expression;
}

/** A path leads through modules to a value, and then through its fields. */
function inferName(inference: Inference, { path, span }: ast.Name): Expression {
  const upTo = (count: number): Span => (count === path.length ? span : { ...span, end: path[count - 1].span.end });
  let term = inference.scope.find("terms", path.length === 1 ? path : [path[0]]);
  let used = 1;
  for (; term.kind === "structure" || term.kind === "functor"; used++) {
    if (used === path.length) fail(span, `\`${path[used - 1].name}\` is a module, not a value`);
    term = inference.scope.member(asStructure(term, path[used - 1]), "terms", path, used);
  }
  let expression: Expression =
    term.kind === "value"
      ? use(inference, term, upTo(used))
      : inference.node({
          kind: "operator",
          span,
          type: operatorType(inference, term.operator, span),
          operator: term.operator,
        });
  for (; used < path.length; used++) expression = project(inference, expression, path[used].name, upTo(used + 1));
  return expression;
}

function use(inference: Inference, value: Value, span: Span): Expression {
  const { variable } = value;
  if (variable.name.startsWith("_")) {
    fail(span, `\`${variable.name}\` cannot be used, because its underscore says that it is not`, {
      notes: ["remove the underscore"],
    });
  }
  if (variable instanceof Local) variable.isUsed = true;
  const isPolymorphic = value.typeParameters.length + value.sizeParameters.length > 0;
  if (!isPolymorphic && !value.variable.meaning) return inference.node(nameOf(variable, value.type, span));
  const { type: instance, typeArguments, sizeArguments } = inference.instantiate(value, variable.name, span);
  const sizes: Variable[] = [];
  const type = inference.opened(instance, span, "a size hidden in the value", sizes);
  const name = inference.node({ kind: "name", span, type, variable, typeArguments, sizeArguments });
  if (isPolymorphic) inference.scope.observer?.instantiated(span, type);
  if (variable === inference.recursion?.variable) inference.recursion.uses.set(name, undefined);
  return inference.unpack(sizes, name);
}

function inferRecord(inference: Inference, written: ast.Expression & { kind: "tuple" | "record" }): Expression {
  let fields: Map<string, Expression>;
  if (written.kind === "tuple") {
    fields = numbered(written.elements.map((element) => infer(inference, element)));
  } else {
    requireDistinct(
      written.fields.map(({ field }) => field),
      "field",
    );
    fields = new Map(written.fields.map(({ field, value }) => [field.name, infer(inference, value)]));
  }
  const types = mapValues(fields, ({ type }) => type);
  const type: Type = { kind: "record", fields: written.kind === "tuple" ? types : inOrder(types) };
  return inference.node({ kind: "record", span: written.span, type, fields });
}

/** `span` covers the record and the field. */
export function fieldType(inference: Inference, type: Type, field: string, span: Span): Type {
  const name = { name: field, span: { ...span, start: span.end - field.length } };
  inference.scope.observer?.projected(name, type);
  const record = resolve(type);
  const known = record.kind === "record" ? record.fields.get(field) : undefined;
  if (known) return known;
  const found = inference.anyType(span);
  const wanted: Type = { kind: "record", fields: new Map([[field, found]]), rest: inference.rest(span, "record") };
  if (!inference.unify(wanted, type, span)) return found;
  const fields = record.kind === "record" && textOf(name.span) === field ? [...record.fields.keys()] : [];
  fail(span, `a value of type ${showType(type)} has no field \`${field}\``, suggestion(name, fields));
}

function project(inference: Inference, record: Expression, field: string, span: Span): Expression {
  return inference.node({ kind: "project", span, type: fieldType(inference, record.type, field, span), record, field });
}

function selectorLambda({ span, path }: ast.Expression & { kind: "selector" }): ast.Expression & { kind: "lambda" } {
  const parameter = { kind: "name", span, name: selectorParameter } as const;
  const argument: ast.Expression = { kind: "name", span, path: [parameter] };
  const body = path.reduce<ast.Expression>((value, step) => ({ kind: "select", span, value, step }), argument);
  return { kind: "lambda", span, parameters: [parameter], result: undefined, body };
}

function inferAnnotated(inference: Inference, written: ast.Expression & { kind: "ascription" | "coerce" }): Expression {
  const value = infer(inference, written.value);
  const annotation = elaborate(inference, written.type);
  const start = inference.time;
  const type = withInferredSizes(inference, annotation.type);
  const role = { subject: "this expression", source: [written.type.span, "declared here"] } as const;
  if (written.kind === "ascription") {
    inference.expect(type, value, role);
    return value;
  }
  const loosened = inference.withAnySizes(type, (size) =>
    (sizeVariableOf(size)?.time ?? 0) > start
      ? size
      : sizeOf(inference.sizeVariable(value.span, "the size before this coercion")),
  );
  inference.expect(loosened, value, role);
  return inference.node({ kind: "coerce", span: written.span, type, value });
}
