/**
 * The types of loops. The body is checked with a variable for each size of the parameter. Those that it leaves
 * unsolved then become the initial size if the body keeps them, and a size of the loop's own if it does not.
 */
import type * as ast from "../syntax/ast.ts";
import { fail } from "../syntax/diagnostics.ts";
import { nameOf } from "../syntax/parse-expressions.ts";
import { asArray } from "./arrays.ts";
import { check, infer } from "./expressions.ts";
import type { Inference } from "./inference.ts";
import { bindPattern, inferPattern, requireIrrefutable } from "./patterns.ts";
import { monomorphic, type Bindings } from "./scope.ts";
import { showType } from "./show.ts";
import { bareSize, renameSizes, rewriter, sameSize, zipSizes } from "./traversal.ts";
import type { Expression, LoopForm, Size, Type, Variable } from "./tree.ts";
import { overloadings, scalars, sizeOf, sizeVariableOf, variableOf } from "./types.ts";
import type { SizeVariable } from "./variables.ts";

type Loop = ast.Expression & { kind: "loop" };

export function inferLoop(inference: Inference, written: Loop): Expression {
  const { span } = written;
  const initial = infer(inference, written.initial ?? initialOf(written.pattern));
  const bindForm = inferForm(inference, written.form);
  const start = inference.time;
  const anySize = () => sizeOf(inference.sizeVariable(written.pattern.span, "a size of this loop parameter"));
  const loosened = inference.withAnySizes(initial.type, anySize, (type) =>
    variableOf(type)?.overloading ? type : inference.anyType(written.pattern.span),
  );
  const { pattern } = inferPattern(inference, written.pattern);
  const source = [written.pattern.span, "to match the loop parameter"] as const;
  const first = { subject: "the initial value", source };
  const next = { subject: "the body of this loop", source };
  inference.expect(pattern.type, { type: loosened, span: initial.span }, first);
  inference.expectLifting(pattern.type, pattern.span, "size", "a loop parameter");
  requireIrrefutable(inference, pattern);

  const header = { from: start, to: inference.time };
  inference.headers.push(header);
  const { form, body } = inference.scope.within((layer) => {
    bindPattern(inference, pattern, layer);
    return { form: bindForm(layer), body: infer(inference, written.body) };
  });
  inference.expect(pattern.type, body, next, true);
  inference.expect(inference.withAnySizes(pattern.type, anySize), initial, first);

  const changing = settleSizes(inference, pattern.type, initial.type, body.type, start);
  inference.headers.pop();
  const sizes = changing.map((variable) => {
    const size = inference.unknownSize(pattern.span, "a size that changes in the loop");
    variable.solution = sizeOf(size);
    return size;
  });
  const instance = (make: () => Variable) => renameSizes(pattern.type, sizes, sizes.map(make));
  const anyVariable = () => inference.sizeVariable(pattern.span, "a size of this loop parameter");
  inference.expect(instance(anyVariable), initial, first);
  inference.expect(instance(anyVariable), body, next);
  const final = sizes.map(({ origin }) => inference.unknownSize(span, origin));
  const type = renameSizes(pattern.type, sizes, final);
  return inference.unpack(final, inference.node({ kind: "loop", span, type, sizes, pattern, initial, form, body }));
}

/** Solves the sizes that the body keeps, and returns the others. It assumes that all are kept until shown otherwise. */
function settleSizes(
  inference: Inference,
  parameter: Type,
  initial: Type,
  result: Type,
  start: number,
): SizeVariable[] {
  const pairs = (other: Type) => {
    const found: [SizeVariable, Size][] = [];
    zipSizes(parameter, other, (size, counterpart) => {
      const variable = sizeVariableOf(bareSize(size));
      if (variable && variable.time > start) found.push([variable, counterpart]);
      return size;
    });
    return found;
  };
  const kept = new Map<Variable, Size>(pairs(initial));
  const steps = pairs(result);
  const changing: SizeVariable[] = [];
  for (let before = -1; before < changing.length;) {
    before = changing.length;
    for (const [variable, next] of steps) {
      const first = kept.get(variable);
      if (!first || sameSize(next, sizeOf(variable))) continue;
      const assumed = rewriter({ size: (size) => (size.kind === "name" ? kept.get(size.variable) : undefined) }).size(
        next,
      );
      if (sameSize(assumed, first) || (!isOwn(next, steps) && inference.agree(next, sizeOf(variable), start))) continue;
      kept.delete(variable);
      changing.push(variable);
    }
  }
  for (const [variable, first] of pairs(initial)) if (kept.has(variable)) inference.solveSize(variable, first);
  return changing;
}

const isOwn = (size: Size, steps: readonly [SizeVariable, Size][]) =>
  steps.some(([variable]) => variable === sizeVariableOf(bareSize(size)));

/** Checks what is evaluated before the loop. The result does the rest, once the parameter is in scope. */
function inferForm(inference: Inference, form: ast.LoopForm): (layer: Bindings) => LoopForm {
  switch (form.kind) {
    case "while":
      return () => ({ kind: "while", condition: check(inference, form.condition, scalars.bool, "the condition") });
    case "for": {
      const bound = infer(inference, form.bound);
      inference.expectOverloading(bound, overloadings.signed, "the bound of a loop");
      return (layer) => {
        const index = inference.local(form.index.name, form.index.span);
        inference.locals.push(index);
        layer.defineValue(monomorphic(index, bound.type));
        return { kind: "for", index, bound };
      };
    }
    case "forIn": {
      const array = infer(inference, form.array);
      const type = asArray(inference, array.type, array.span);
      if (!type) fail(array.span, `\`for ... in\` needs an array, but this has type ${showType(array.type)}`);
      const { pattern } = inferPattern(inference, form.pattern);
      inference.expect(type.element, pattern, {
        subject: "this pattern",
        source: [array.span, "to match its elements"],
      });
      requireIrrefutable(inference, pattern);
      return (layer) => {
        bindPattern(inference, pattern, layer);
        return { kind: "forIn", pattern, array };
      };
    }
  }
}

/** Without `= initial`, a loop starts from the variables that its pattern names. */
function initialOf(pattern: ast.Pattern): ast.Expression {
  const { span } = pattern;
  switch (pattern.kind) {
    case "name":
      return nameOf(pattern);
    case "literal":
      return pattern;
    case "tuple":
      return { kind: "tuple", span, elements: pattern.elements.map(initialOf) };
    case "record":
      return {
        kind: "record",
        span,
        fields: pattern.fields.map(({ field, value }) => ({ field, value: initialOf(value) })),
      };
    case "constructor":
      return { kind: "constructor", span, name: pattern.name, payload: pattern.payload.map(initialOf) };
    case "ascription":
    case "attribute":
      return initialOf(pattern.pattern);
    case "wildcard":
      return fail(span, "`_` has no value to start the loop from", { notes: ["give one with `loop pattern = value`"] });
  }
}
