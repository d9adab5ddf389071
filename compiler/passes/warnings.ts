/** The warnings that attributes ask for, which depend on what the optimiser has left. */
import type { Origin, Program } from "../core/ir.ts";
import { userFrame } from "../core/origins.ts";
import { forEachStatement } from "../core/traverse.ts";
import { type Diagnostic, diagnostic } from "../syntax/diagnostics.ts";

export function attributeWarnings(program: Program): Diagnostic[] {
  const warnings = new Map<string, Diagnostic>();
  const warn = (origin: Origin, message: string, note: string) => {
    const { span } = userFrame(origin);
    warnings.set(`${span.file.path}:${span.start}:${message}`, diagnostic("warning", span, message, { notes: [note] }));
  };
  for (const { body } of program.definitions) {
    forEachStatement(body.statements, ({ operation, origin }) => {
      if (operation.kind === "assert" && origin.wishes?.includes("safety_checks")) {
        warn(origin, "this needs a safety check at run time", "#[warn(safety_checks)] asks for this warning");
      }
      if (operation.kind === "loop" && origin.wishes?.includes("unroll")) {
        warn(origin, "this loop cannot be unrolled", "#[unroll] needs a number of iterations that is a constant");
      }
    });
  }
  return [...warnings.values()];
}
