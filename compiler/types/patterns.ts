/** The types of patterns, and the names that they bind. */
import type * as ast from "../syntax/ast.ts";
import { fail } from "../syntax/diagnostics.ts";
import { elaborate, withInferredSizes } from "./annotations.ts";
import { namesIn, type NamePattern } from "./children.ts";
import { findUnmatched } from "./coverage.ts";
import type { Inference, Mutable } from "./inference.ts";
import { monomorphic, requireDistinct, type Bindings } from "./scope.ts";
import type { Pattern, Type, Uniqueness, Variable } from "./tree.ts";
import { anyUnique, inOrder, mapValues, numbered, uniquenessOf } from "./types.ts";

export interface CheckedPattern {
  readonly pattern: Pattern;
  /** Whether it has a `*` anywhere. */
  readonly consumes: boolean;
}

/** The type that a pattern has on its own. Its names have no variables until `bindPattern`. */
export function inferPattern(inference: Inference, written: ast.Pattern): CheckedPattern {
  let consumes = false;

  function check(part: ast.Pattern, marks: Uniqueness | undefined, known?: Type): Pattern {
    const { span } = part;
    const record = (fields: ReadonlyMap<string, ast.Pattern>): Pattern => {
      const checked = mapValues(fields, (field, name) => check(field, marks && uniquenessOf(marks, name)));
      const type: Type = { kind: "record", fields: mapValues(checked, (field) => field.type) };
      return inference.node({ kind: "record", span, type, fields: checked });
    };
    switch (part.kind) {
      case "name":
        requireDefinable(part);
        return inference.node({
          kind: "name",
          span,
          type: known ?? inference.anyType(span),
          variable: part,
          unique: marks && anyUnique(marks),
        });
      case "wildcard":
        return inference.node({ kind: "wildcard", span, type: known ?? inference.anyType(span) });
      case "literal":
        return inference.literal(part);
      case "tuple":
        return record(numbered(part.elements));
      case "record":
        requireDistinct(
          part.fields.map(({ field }) => field),
          "field",
        );
        return record(inOrder(part.fields.map(({ field, value }) => [field.name, value])));
      case "constructor": {
        const payload = part.payload.map((value) => check(value, marks));
        const constructors = new Map([[part.name, payload.map(({ type }) => type)]]);
        const type: Type = { kind: "sum", constructors, rest: inference.rest(span, "sum") };
        return inference.node({ kind: "constructor", span, type, name: part.name, payload });
      }
      case "attribute":
        return check(part.pattern, marks, known);
      case "ascription": {
        const annotation = elaborate(inference, part.type);
        const type = withInferredSizes(inference, annotation.type);
        consumes ||= anyUnique(annotation.marks);
        const inner = check(part.pattern, marks && anyUnique(marks) ? marks : annotation.marks, type);
        inference.expect(type, inner, { subject: "this pattern", source: [part.type.span, "declared here"] });
        return inner;
      }
    }
  }

  const pattern = check(written, undefined);
  return { pattern, consumes };
}

export function requireDefinable({ name, span }: ast.Identifier): void {
  if (name !== "&&" && name !== "||") return;
  fail(span, `\`${name}\` cannot be redefined`, { notes: ["a function could not skip its right operand, as it does"] });
}

/** Brings the names of a pattern into scope, and adds them to `together`, in which no name may occur twice. */
export function bindPattern(inference: Inference, pattern: Pattern, layer: Bindings, together: Variable[] = []): void {
  for (const name of namesIn(pattern) as Mutable<NamePattern>[]) {
    const variable = inference.local(name.variable.name, name.span);
    name.variable = variable;
    together.push(variable);
    inference.locals.push(variable);
    layer.defineValue(monomorphic(variable, name.type));
  }
  if (together.length > 1 && !inference.scope.isLenient) requireDistinct(together, "name");
}

export function requireIrrefutable(inference: Inference, pattern: Pattern): void {
  if (pattern.kind === "name" || pattern.kind === "wildcard") return;
  inference.later(() => {
    const value = findUnmatched([pattern]);
    if (!value) return;
    fail(pattern.span, `this pattern does not match every value: it misses \`${value}\``, {
      notes: ["only the patterns of a `match` may fail"],
    });
  });
}
