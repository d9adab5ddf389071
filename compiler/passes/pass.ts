/** What a pass is. */
import type { Builder } from "../core/builder.ts";
import type { Definition, Origin, Program } from "../core/ir.ts";
import { rewriteDefinition, type Rewriter } from "../core/rewrite.ts";
import type { Stage } from "../core/verify.ts";
import type { Backend } from "../program-map.ts";
import type { Switches } from "../switches.ts";
import { removeDeadCode } from "./dead-code.ts";

export interface Pass {
  readonly name: string;
  /** The stage that its output is in. */
  readonly stage: Stage;
  run(program: Program, context: PassContext): Program;
}

export interface PassContext {
  readonly backend: Backend;
  readonly switches: Switches;
  readonly remark: (origin: Origin, applied: boolean, message: string) => void;
}

export const eachDefinition = (program: Program, change: (definition: Definition) => Definition): Program => ({
  ...program,
  definitions: program.definitions.map(change),
});

/** Copies a function through a rewriter, and removes what that leaves unused. */
export const rewritten = (definition: Definition, start: (b: Builder) => Rewriter): Definition =>
  removeDeadCode(rewriteDefinition(definition, start));

/** A pass that copies each function through a rewriter. */
export function rewritingPass(
  name: string,
  stage: Stage,
  start: (b: Builder, definition: Definition, context: PassContext) => Rewriter,
): Pass {
  const run: Pass["run"] = (program, context) =>
    eachDefinition(program, (definition) => rewritten(definition, (b) => start(b, definition, context)));
  return { name, stage, run };
}
