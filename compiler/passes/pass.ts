/** What a pass is. */
import type { Builder } from "../core/builder.ts";
import type { Definition, Origin, Program } from "../core/ir.ts";
import { rangeText, sourceExpression, userFrame } from "../core/origins.ts";
import { rewriteDefinition, type Rewriter } from "../core/rewrite.ts";
import type { Stage } from "../core/verify.ts";
import type { Backend, Remark } from "../program-map.ts";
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

/** Keeps each distinct remark once. */
export class Remarks {
  private readonly remarks = new Map<string, Omit<Remark, "source"> & { readonly origin: Origin }>();

  add(pass: string, origin: Origin, applied: boolean, message: string): void {
    const { file, start } = userFrame(origin).span;
    this.remarks.set(`${file.path}:${start}:${message}`, { pass, applied, message, origin });
  }

  /** Fusion tries again and again, so a refusal may have been overtaken. */
  list(): Remark[] {
    const all = [...this.remarks.values()].map(({ origin, ...said }) => ({
      ...said,
      source: sourceExpression(origin),
    }));
    const fused = new Set(
      all.filter(({ message }) => message.startsWith("fused")).map(({ source }) => rangeText(source)),
    );
    return all.filter(({ message, source }) => !message.startsWith("not fused") || !fused.has(rangeText(source)));
  }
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
