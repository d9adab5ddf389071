import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { Builder } from "../../compiler/core/builder.ts";
import { evaluatePrimitive } from "../../compiler/core/evaluate.ts";
import { i64, scalar } from "../../compiler/core/ir.ts";

const apply = (name, args, type = "i64") => evaluatePrimitive(name, args, "i64", type);

// `i` is an index below the size `n`, and `k` is any number at all.
const { term } = fc.letrec((self) => ({
  term: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("i", "n", "k", 0n, 1n, -1n, 2n, 7n, 2n ** 62n, -(2n ** 63n)),
    fc.tuple(
      fc.constantFrom("add", "sub", "mul", "min", "max", "mod", "div", "rem", "quot", "and"),
      self("term"),
      self("term"),
    ),
  ),
}));
const comparison = fc.tuple(fc.constantFrom("lt", "le", "eq", "ne"), term, term);
const values = fc
  .tuple(fc.bigInt(0n, 9n), fc.bigInt(1n, 9n), fc.constantFrom(0n, -3n, 5n, 2n ** 63n - 1n, -(2n ** 63n)))
  .map(([i, gap, k]) => ({ i, n: i + gap, k }));

/** Undefined where the program would have failed on a division by zero. */
function evaluate(node, known) {
  if (!Array.isArray(node)) return known[node] ?? node;
  const [name, ...args] = node.map((part, at) => (at === 0 ? part : evaluate(part, known)));
  if (args.includes(undefined) || (["mod", "div", "rem", "quot"].includes(name) && args[1] === 0n)) return undefined;
  return apply(name, args, ["lt", "le", "eq", "ne"].includes(name) ? "bool" : "i64");
}

test("whatever the builder folds under an assumption is true wherever the assumption is", async () => {
  let folded = 0;
  const property = fc.property(comparison, comparison, fc.array(values, { minLength: 20 }), (assumed, asked, cases) => {
    const b = new Builder(undefined);
    const variables = Object.fromEntries(["n", "k", "i"].map((name) => [name, b.variable(scalar("i64"), name)]));
    b.facts.assumeSize(variables.n);
    b.facts.assumeIndex(variables.i, variables.n);
    const build = (node) =>
      Array.isArray(node) ? b.primitive(node[0], ...node.slice(1).map(build)) : (variables[node] ?? i64(node));
    b.facts.assume(build(assumed), true);
    const answer = build(asked);
    if (answer.kind === "constant") folded++;
    const valueOf = (atom, known) => {
      if (atom.kind === "constant") return atom.value;
      const operation = b.definitions.operation(atom);
      if (!operation) return known[atom.hint];
      const args = operation.args.map((arg) => valueOf(arg, known));
      return evaluatePrimitive(operation.name, args, operation.args[0].element, atom.element);
    };
    for (const known of cases) {
      const expected = evaluate(asked, known);
      if (evaluate(assumed, known) === true && expected !== undefined) assert.equal(valueOf(answer, known), expected);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 4000 });
  assert.ok(folded > 500);
});
