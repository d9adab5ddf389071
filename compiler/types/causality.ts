/**
 * Checks that every size has a value by the time that it is needed. Inference alone can make the size of an empty
 * array, or a size argument, equal to one that is computed later, or leave it undecided.
 */
import { fail } from "../syntax/diagnostics.ts";
import type { Span } from "../syntax/source.ts";
import { childrenOf } from "./children.ts";
import { lineOf } from "./mismatch.ts";
import { visitor } from "./traversal.ts";
import type { Definition, Expression, Pattern, Size, Type, Variable } from "./tree.ts";
import { SizeVariable, UnknownSize } from "./variables.ts";

export function checkCausality(definition: Definition): void {
  const known = new Set<Variable>();
  const trail: Variable[] = [];

  function learn(sizes: readonly Variable[]): void {
    for (const size of sizes) known.add(size);
    trail.push(...sizes);
  }

  /** Forgets afterwards what `check` learnt. */
  function apart(check: () => void): void {
    const { length } = trail;
    check();
    for (const size of trail.splice(length)) known.delete(size);
  }

  function need(span: Span, types: readonly Type[], sizes: readonly Size[] = []): void {
    const scan = visitor((size) => {
      if (size instanceof SizeVariable) {
        const labels = size.span === span ? [] : [[size.span, "it comes from here"] as const];
        fail(span, `cannot tell ${size.origin}`, { labels, notes: ["give the size in a type annotation"] });
      }
      if (!(size instanceof UnknownSize) || known.has(size)) return;
      fail(span, "this needs a size that has not been computed yet", {
        labels: [
          [span, `needs ${size.name}`],
          [size.span, `${size.name} is ${size.origin}`],
        ],
        notes: [`bind the expression on ${lineOf(size.span)} with \`let\` first, or coerce with \`:>\``],
      });
    });
    types.forEach(scan.type);
    sizes.forEach(scan.size);
  }

  function visitFunction({ parameters, body }: { parameters: readonly Pattern[]; body: Expression }): void {
    for (const { span, type } of parameters) need(span, [type]);
    apart(() => visit(body));
  }

  function visit(expression: Expression): void {
    switch (expression.kind) {
      case "name":
        if (expression.typeArguments.length + expression.sizeArguments.length === 0) return;
        return need(expression.span, expression.typeArguments, expression.sizeArguments);
      case "lambda":
        return visitFunction(expression);
      case "block":
        for (const binding of expression.bindings) {
          if (binding.kind === "value") visit(binding.value);
          else visitFunction(binding.definition);
        }
        return visit(expression.result);
      case "if":
      case "match": {
        const [first, ...branches] = childrenOf(expression);
        visit(first);
        for (const branch of branches) apart(() => visit(branch));
        return;
      }
      case "loop": {
        const { initial, form, sizes, pattern, body } = expression;
        visit(initial);
        if (form.kind !== "while") visit(form.kind === "for" ? form.bound : form.array);
        return apart(() => {
          learn(sizes);
          need(pattern.span, [pattern.type]);
          if (form.kind === "while") apart(() => visit(form.condition));
          visit(body);
        });
      }
      case "binary":
        if (expression.operator !== "&&" && expression.operator !== "||") break;
        visit(expression.left);
        return apart(() => visit(expression.right));
      case "section":
        visit(expression.function);
        break;
      case "apply":
        // A section means a lambda, so it cannot depend on what its operand computes.
        if (expression.isInfix && expression.arguments.length === 1) visit(expression.function);
    }
    for (const child of childrenOf(expression)) visit(child);
    if (expression.kind === "unpack") learn(expression.sizes);
    else if (expression.kind === "remember") learn([expression.size]);
    else if (isBuiltFromType(expression)) need(expression.span, [expression.type]);
  }

  visitFunction(definition);
}

const isBuiltFromType = (expression: Expression) =>
  expression.kind === "hole" ||
  expression.kind === "constructor" ||
  expression.kind === "coerce" ||
  (expression.kind === "array" && expression.elements.length === 0);
