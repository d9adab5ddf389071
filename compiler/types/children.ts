/** The parts of an expression, for the walks that treat most kinds alike. */
import type { Expression, Index, Pattern, Variable } from "./tree.ts";
import { mapValues, none } from "./types.ts";

export type NamePattern = Pattern & { readonly kind: "name" };

export function namesIn(pattern: Pattern, found: NamePattern[] = []): NamePattern[] {
  if (pattern.kind === "name") found.push(pattern);
  if (pattern.kind === "record") for (const field of pattern.fields.values()) namesIn(field, found);
  if (pattern.kind === "constructor") for (const value of pattern.payload) namesIn(value, found);
  return found;
}

const boundBy = (patterns: readonly Pattern[]) =>
  patterns.flatMap((pattern) => namesIn(pattern)).map(({ variable }) => variable);

/** The variables that an expression itself binds. */
export function bindersOf(expression: Expression): readonly Variable[] {
  switch (expression.kind) {
    case "unpack":
      return expression.sizes;
    case "remember":
      return [expression.size];
    case "lambda":
      return boundBy(expression.parameters);
    case "match":
      return boundBy(expression.cases.map(({ pattern }) => pattern));
    case "loop": {
      const { sizes, pattern, form } = expression;
      const patterns = form.kind === "forIn" ? [pattern, form.pattern] : [pattern];
      return [...sizes, ...boundBy(patterns), ...(form.kind === "for" ? [form.index] : [])];
    }
    case "block":
      return expression.bindings.flatMap((binding) =>
        binding.kind === "value"
          ? [...binding.sizes, ...boundBy([binding.pattern])]
          : [
              binding.definition.variable,
              ...binding.definition.sizeParameters,
              ...boundBy(binding.definition.parameters),
            ],
      );
    default:
      return none;
  }
}

const present = (parts: readonly (Expression | undefined)[]) => parts.filter((part) => part !== undefined);

const partsOf = (indices: readonly Index[]): Expression[] =>
  indices.flatMap((index) =>
    index.kind === "position" ? index.position : present([index.start, index.end, index.stride]),
  );

/** The expressions directly inside one, in the order of their evaluation. */
export function childrenOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case "name":
    case "literal":
    case "string":
    case "hole":
    case "operator":
      return none;
    case "binary":
      return [expression.left, expression.right];
    case "unary":
      return [expression.operand];
    case "section":
      return [expression.right, expression.function];
    case "apply":
      return [...(expression.isInfix ? expression.arguments : expression.arguments.toReversed()), expression.function];
    case "record":
      return [...expression.fields.values()];
    case "project":
      return [expression.record];
    case "array":
      return expression.elements;
    case "constructor":
      return expression.payload;
    case "range":
      return present([expression.start, expression.second, expression.end]);
    case "index":
      return [expression.array, ...partsOf(expression.indices)];
    case "update": {
      const indices = expression.path.flatMap((step) => (step.kind === "indices" ? partsOf(step.indices) : []));
      return [...indices, expression.value, expression.target];
    }
    case "coerce":
      return [expression.value];
    case "if":
      return [expression.condition, expression.then, expression.else];
    case "match":
      return [expression.value, ...expression.cases.map(({ body }) => body)];
    case "assert":
      return [expression.condition, expression.body];
    case "attribute":
    case "unpack":
    case "remember":
    case "lambda":
      return [expression.body];
    case "block":
      return [
        ...expression.bindings.map((binding) => (binding.kind === "value" ? binding.value : binding.definition.body)),
        expression.result,
      ];
    case "loop": {
      const { initial, form, body } = expression;
      return [initial, form.kind === "for" ? form.bound : form.kind === "forIn" ? form.array : form.condition, body];
    }
  }
}

/** The inverse of `childrenOf`. */
export function withChildren(expression: Expression, children: readonly Expression[]): Expression {
  let position = 0;
  const next = () => children[position++];
  const optional = (part: Expression | undefined) => part && next();
  const nextIndex = (index: Index): Index =>
    index.kind === "position"
      ? { kind: "position", position: next() }
      : { kind: "slice", start: optional(index.start), end: optional(index.end), stride: optional(index.stride) };
  switch (expression.kind) {
    case "binary":
      return { ...expression, left: next(), right: next() };
    case "unary":
      return { ...expression, operand: next() };
    case "section":
      return { ...expression, right: next(), function: next() };
    case "apply": {
      const inOrder = expression.arguments.map(next);
      return { ...expression, arguments: expression.isInfix ? inOrder : inOrder.reverse(), function: next() };
    }
    case "record":
      return { ...expression, fields: mapValues(expression.fields, next) };
    case "project":
      return { ...expression, record: next() };
    case "array":
      return { ...expression, elements: children };
    case "constructor":
      return { ...expression, payload: children };
    case "range":
      return { ...expression, start: next(), second: optional(expression.second), end: next() };
    case "index":
      return { ...expression, array: next(), indices: expression.indices.map(nextIndex) };
    case "update": {
      const path = expression.path.map((step) =>
        step.kind === "field" ? step : { ...step, indices: step.indices.map(nextIndex) },
      );
      return { ...expression, path, value: next(), target: next() };
    }
    case "match":
      return {
        ...expression,
        value: next(),
        cases: expression.cases.map(({ pattern }) => ({ pattern, body: next() })),
      };
    case "block": {
      const bindings = expression.bindings.map((binding) =>
        binding.kind === "value"
          ? { ...binding, value: next() }
          : { ...binding, definition: { ...binding.definition, body: next() } },
      );
      return { ...expression, bindings, result: next() };
    }
    case "loop": {
      const [initial, source, body] = children;
      const { form } = expression;
      const changed =
        form.kind === "for"
          ? { ...form, bound: source }
          : form.kind === "forIn"
            ? { ...form, array: source }
            : { ...form, condition: source };
      return { ...expression, initial, form: changed, body };
    }
    case "coerce":
      return { ...expression, value: next() };
    case "if":
      return { ...expression, condition: next(), then: next(), else: next() };
    case "assert":
      return { ...expression, condition: next(), body: next() };
    case "attribute":
    case "unpack":
    case "remember":
    case "lambda":
      return { ...expression, body: next() };
    default:
      return expression;
  }
}
