/** The types of `if`, `match` and `let`, where sizes may differ between branches or lose the names that they mention. */
import type * as ast from "../syntax/ast.ts";
import { fail, fixAt } from "../syntax/diagnostics.ts";
import { nameOf } from "../syntax/parse-expressions.ts";
import { endOf, rangeOf, type Span } from "../syntax/source.ts";
import { bindSize, requireWitnesses } from "./annotations.ts";
import { inferUpdate } from "./arrays.ts";
import { findUnmatched } from "./coverage.ts";
import { check, infer } from "./expressions.ts";
import { inferLocalFunction } from "./functions.ts";
import { isRepeatable, type Inference } from "./inference.ts";
import { bindPattern, inferPattern, requireIrrefutable } from "./patterns.ts";
import { valueOf, type Bindings } from "./scope.ts";
import { canBeSize, dimensionsOf, freeVariables, renameSizes, sameSize, substitute, zipSizes } from "./traversal.ts";
import type { Binding, Expression, Size, Type, Variable } from "./tree.ts";
import { resolve, scalars, sizeOf } from "./types.ts";
import { Local } from "./variables.ts";

/** The type common to some branches, all checked after `start`, with an unknown size wherever they disagree. */
function joinBranches(inference: Inference, [first, ...others]: readonly Expression[], start: number, span: Span) {
  let { type } = first;
  for (const branch of others) {
    inference.expect(type, branch, { subject: "this branch", source: [first.span, "to match this one"] }, true);
    const differing: [Size, Size, Size][] = [];
    type = zipSizes(type, branch.type, (a, b) => {
      if (inference.agree(a, b, start) || inference.agree(b, a, start)) return a;
      const earlier = differing.find(([x, y]) => sameSize(x, a) && sameSize(y, b));
      if (earlier) return earlier[2];
      const size = sizeOf(inference.unknownSize(span, "a size that differs between the branches"));
      differing.push([a, b, size]);
      return size;
    });
  }
  inference.expectLifting(type, span, "size", "the result of `if` or `match`");
  return inference.leaveScope(type, span, inference.boundSince(start));
}

export function inferIf(inference: Inference, written: ast.Expression & { kind: "if" }): Expression {
  const { span } = written;
  const condition = check(inference, written.condition, scalars.bool, "the condition");
  const start = inference.time;
  const then = infer(inference, written.then);
  const otherwise = infer(inference, written.else);
  const { sizes, type } = joinBranches(inference, [then, otherwise], start, span);
  return inference.unpack(sizes, inference.node({ kind: "if", span, type, condition, then, else: otherwise }));
}

export function inferMatch(inference: Inference, written: ast.Expression & { kind: "match" }): Expression {
  const { span } = written;
  const value = infer(inference, written.value);
  const start = inference.time;
  const cases = written.cases.map((branch) =>
    inference.scope.within((layer) => {
      const { pattern } = inferPattern(inference, branch.pattern);
      inference.expect(value.type, pattern, { subject: "this pattern", source: [value.span, "to match this"] });
      bindPattern(inference, pattern, layer);
      return { pattern, body: infer(inference, branch.body) };
    }),
  );
  inference.later(() => {
    const missed = findUnmatched(cases.map(({ pattern }) => pattern));
    if (!missed) return;
    const added = `\n${" ".repeat(rangeOf(span).column - 1)}case ${missed} -> ???`;
    fail(span, `this \`match\` has no case for \`${missed}\``, {
      notes: [`add \`case ${missed} -> ...\``],
      fixes: [fixAt(endOf(span), `Add \`case ${missed}\``, added)],
    });
  });
  const bodies = cases.map(({ body }) => body);
  const { sizes, type } = joinBranches(inference, bodies, start, span);
  return inference.unpack(sizes, inference.node({ kind: "match", span, type, value, cases }));
}

export function inferBlock(inference: Inference, written: ast.Expression & { kind: "block" }): Expression {
  const { span } = written;
  const start = inference.time;
  return inference.scope.within((layer) => {
    const bindings: Binding[] = [];
    for (const binding of written.bindings) bindings.push(inferBinding(inference, binding, layer));
    const result = infer(inference, written.result);
    const escapes = (variable: Variable) => variable instanceof Local && variable.time > start;
    const { sizes, type } = inference.leaveScope(withValuesOf(bindings, result.type), span, escapes);
    return inference.unpack(sizes, inference.node({ kind: "block", span, type, bindings, result }));
  });
}

/** `let m = n + 1 in iota m` has the type `[n + 1]i64`. */
function withValuesOf(bindings: readonly Binding[], result: Type): Type {
  let type = result;
  let free = freeVariables(type);
  for (let position = bindings.length - 1; position >= 0 && free.size > 0; position--) {
    const binding = bindings[position];
    if (binding.kind !== "value" || binding.pattern.kind !== "name") continue;
    const { variable } = binding.pattern;
    if (!free.has(variable) || resolve(binding.value.type) !== scalars.i64 || !isRepeatable(binding.value)) continue;
    const replaced = substitute(type, new Map([[variable, binding.value]]));
    if (!dimensionsOf(replaced).every(canBeSize)) break;
    type = replaced;
    free = freeVariables(type);
  }
  return type;
}

function inferBinding(inference: Inference, written: ast.Binding, layer: Bindings): Binding {
  if (written.kind === "definition") {
    const definition = inferLocalFunction(inference, written);
    layer.defineValue(valueOf(definition.variable, definition));
    return { kind: "function", definition };
  }
  if (written.kind === "update") {
    const value = inferUpdate(inference, infer(inference, nameOf(written.name)), written);
    const { pattern } = inferPattern(inference, { kind: "name", ...written.name });
    inference.expect(pattern.type, value, { subject: "this update" });
    bindPattern(inference, pattern, layer);
    return { kind: "value", sizes: [], pattern, value };
  }
  const value = infer(inference, written.value);
  const sizes = written.sizes.map((size) => bindSize(inference, size, layer));
  const { pattern } = inferPattern(inference, written.pattern);
  requireWitnesses(sizes, pattern.type);
  const loose = sizes.map(({ name, span }) => inference.sizeVariable(span, `the size \`${name}\``));
  const source = [written.pattern.span, "to match this pattern"] as const;
  inference.expect(renameSizes(pattern.type, sizes, loose), value, { subject: "this value", source });
  bindPattern(inference, pattern, layer, [...sizes]);
  requireIrrefutable(inference, pattern);
  return { kind: "value", sizes, pattern, value };
}
