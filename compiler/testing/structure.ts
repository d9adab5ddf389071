/** Counts the constructs in a compiled program, for the `structure` stanzas of test blocks. */
import type { CheckedProgram } from "../check.ts";
import { compileProgram } from "../compile.ts";
import type { Program } from "../core/ir.ts";
import { forEachStatement } from "../core/traverse.ts";
import type { StructureTest } from "./test-blocks.ts";

/** Other compilers' constructs have capital letters, and are left out. */
export const ownCounts = ({ counts }: StructureTest): [string, number][] =>
  Object.entries(counts).filter(([construct]) => construct === construct.toLowerCase());

/** Describes each count that is wrong. A construct is an operation of the final IR, `kernels` or `kernels/KIND`. */
export function checkStructure(checked: CheckedProgram, test: StructureTest): string[] {
  let final: Program | undefined;
  const { map } = compileProgram(checked, test.pipeline.startsWith("gpu") ? "cuda" : "c", {
    observe: (_, ir) => (final = ir),
  });
  const found = map.kernels.flatMap(({ kind }) => ["kernels", `kernels/${kind}`]);
  for (const { body } of final!.definitions) {
    forEachStatement(body.statements, ({ operation }) => found.push(operation.kind));
  }
  return ownCounts(test).flatMap(([construct, expected]) => {
    const count = found.filter((name) => name === construct).length;
    return count === expected
      ? []
      : [`structure ${test.pipeline}: the count of ${construct} is ${count}, and not ${expected}`];
  });
}
