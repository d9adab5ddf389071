/** Passes the source's name for an array back to the allocation that it ends up in, for the profile to show. */
import { previousVersion } from "../core/aliases.ts";
import type { Definitions } from "../core/definitions.ts";
import { type Atom, type Block, isArray } from "../core/ir.ts";
import { forEachStatement, nestedIn } from "../core/traverse.ts";

export function nameAllocations(body: Block, definitions: Definitions): void {
  const sourcesOf = (array: Atom): readonly Atom[] => {
    const statement = definitions.statement(array);
    const before = previousVersion(definitions, array);
    if (!statement || before) return before ? [before] : [];
    const { operation, results } = statement;
    if ("array" in operation) return [operation.array];
    const at = results.findIndex((result) => result === array);
    return operation.kind === "branch" || operation.kind === "loop"
      ? nestedIn(operation).map(({ block }) => block.results[at])
      : [];
  };
  const name = (first: readonly Atom[], hint: string) => {
    const work = [...first];
    for (let array = work.pop(); array; array = work.pop()) {
      if (!isArray(array) || array.hint) continue;
      array.hint = hint;
      work.push(...sourcesOf(array));
    }
  };
  forEachStatement(body.statements, ({ results, operation }) => {
    for (const result of results) if (result.hint) name(sourcesOf(result), result.hint);
    if (operation.kind !== "loop") return;
    operation.parameters.forEach(
      ({ hint }, at) => hint && name([operation.initial[at], operation.body.results[at]], hint),
    );
  });
  name(body.results, "result");
}
