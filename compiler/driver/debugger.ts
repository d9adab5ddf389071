/**
 * A step debugger that keeps nothing. The interpreter is deterministic, so a moment is the number of steps before it,
 * and each question runs the program up to there again.
 */
import { sourceExpression } from "../core/origins.ts";
import { Interpreter, RunFailure, type StackFrame, type TypedValue } from "../interpreter/interpreter.ts";
import { showValue, typeOfValue } from "../interpreter/show.ts";
import type { SourceExpression } from "../program-map.ts";
import { ProgramError } from "../syntax/diagnostics.ts";
import { rangeOf, type Span } from "../syntax/source.ts";
import type { DataValue } from "../testing/values.ts";
import { showType } from "../types/show.ts";
import { Session, withEntryPlaces } from "./session.ts";
import { checkFile, type Overlay } from "./sources.ts";

export interface Breakpoint {
  readonly file: string;
  readonly line: number;
}

export interface DebugQuestion {
  /** The step that the program was last stopped before, or -1. */
  readonly from: number;
  readonly move: "stay" | "into" | "over" | "out" | "on";
  readonly breakpoints: readonly Breakpoint[];
  /** To evaluate where it stops, in the frame at that position of the stack. */
  readonly expression?: { readonly text: string; readonly frame: number };
}

export interface ShownValue {
  readonly name: string;
  readonly type: string;
  readonly text: string;
}

export interface DebugStop {
  readonly reason: "step" | "breakpoint" | "failure" | "end";
  readonly step: number;
  readonly failure?: string;
  /** Innermost first. */
  readonly stack: readonly { readonly source: SourceExpression; readonly variables: readonly ShownValue[] }[];
  readonly results: readonly ShownValue[];
  readonly answer?: ShownValue | string;
}

export interface Debugged {
  readonly path: string;
  readonly unsaved?: Overlay;
  readonly entry: string;
  readonly inputs: readonly DataValue[];
}

const shownElements = 40;

const show = (name: string, { value, type }: TypedValue): ShownValue => ({
  name,
  type: showType(typeOfValue(value, type)),
  text: showValue(value, type, false, { left: shownElements }),
});

/** Leaves the interpreter. */
class Halt extends Error {
  readonly stop: DebugStop;

  constructor(stop: DebugStop) {
    super("halted");
    this.stop = stop;
  }
}

/** The program must have no errors. */
export function debug(debugged: Debugged, { from, move, breakpoints, expression }: DebugQuestion): DebugStop {
  const checked = checkFile(debugged.path, debugged.unsaved);
  const at = checked.entryPoints.findIndex(({ name }) => name === debugged.entry);
  let step = -1;
  let origin: { depth: number; line?: number; span?: Span } = { depth: Infinity };
  let isMarked = false;

  const stopAt = (reason: DebugStop["reason"], frames: readonly StackFrame[]): DebugStop => ({
    ...{ reason, step, results: [] },
    stack: frames.map((frame) => ({
      source: sourceExpression(frame.origin),
      variables: [...frame.variables()].map(([name, value]) => show(name, value)),
    })),
    answer: expression && evaluate(debugged, expression.text, frames.at(expression.frame)),
  });

  function onStep(span: Span, depth: number, stack: () => readonly StackFrame[]): void {
    const wasMarked = isMarked;
    isMarked = false;
    if (++step < from) return;
    const { file, line } = rangeOf(span);
    if (step === from) {
      if (move === "stay") throw new Halt(stopAt("step", stack()));
      origin = { depth, line, span };
      return;
    }
    // A part of the expression that it stopped at, such as a lambda on that line, does not stop it again.
    const isElsewhere =
      line !== origin.line || span === origin.span || span.end > origin.span!.end || span.start < origin.span!.start;
    if (wasMarked || (isElsewhere && breakpoints.some((it) => it.file === file && it.line === line)))
      throw new Halt(stopAt("breakpoint", stack()));
    const isDue =
      move === "into" || (move === "over" && depth <= origin.depth) || (move === "out" && depth < origin.depth);
    if (isDue) throw new Halt(stopAt("step", stack()));
  }

  try {
    const interpreter = new Interpreter({ step: onStep, pause: () => (isMarked = true) });
    const results = interpreter.run(checked.entryDefinitions[at], checked.entryPoints[at], debugged.inputs);
    step++;
    return {
      ...stopAt("end", []),
      results: results.map((result, position) => show(results.length > 1 ? `result ${position}` : "result", result)),
    };
  } catch (error) {
    if (error instanceof Halt) return error.stop;
    if (!(error instanceof RunFailure)) throw error;
    step++;
    return { ...stopAt("failure", error.frames), failure: error.message.replace(/\n\nBacktrace:[^]*/, "") };
  }
}

function evaluate({ path, unsaved }: Debugged, text: string, frame: StackFrame | undefined): ShownValue | string {
  try {
    return show(text, new Session({ warn() {} }, path, unsaved).evaluate(text, frame?.variables()));
  } catch (error) {
    if (error instanceof ProgramError || error instanceof RunFailure) return withEntryPlaces(error.message);
    throw error;
  }
}
