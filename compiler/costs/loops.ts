/** The sequential loops that a CPU back end times as kernels, so that their lines get a cost too. */
import { type Block, i64, is, type Loop, scalar, type Statement, type Sweep } from "../core/ir.ts";
import { contains, nestedIn } from "../core/traverse.ts";

/** Kernels do not nest, and only loops that start about as seldom as sweeps do can bear the cost of being timed. */
export function timedLoopsIn({ statements }: Block): Statement[] {
  return statements.flatMap((statement) => {
    if (is(statement, "loop") && !contains([statement], "sweep"))
      return contains([statement], "call") ? [] : [statement];
    return is(statement, "sweep") ? [] : nestedIn(statement.operation).flatMap(({ block }) => timedLoopsIn(block));
  });
}

/** A sweep of one iteration that runs the loop, to describe it by. */
export const asSweep = (loop: Statement<Loop>): Statement<Sweep> => ({
  results: [],
  origin: loop.origin,
  operation: {
    kind: "sweep",
    index: { kind: "variable", id: -1, hint: "", ...scalar("i64") },
    width: i64(1),
    targets: [],
    reductions: [],
    body: { statements: [loop], results: [] },
    sequential: false,
    fused: [],
  },
});
