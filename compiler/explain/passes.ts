/** The pipeline as a user explores it: what each pass took, and how it changed the IR. */
import { diffArrays } from "diff";
import type { CheckedProgram } from "../check.ts";
import { runPasses } from "../compile.ts";
import type { Origin, Program } from "../core/ir.ts";
import { sourceExpression, userFrames } from "../core/origins.ts";
import { printProgram } from "../core/print.ts";
import { countStatements } from "../core/traverse.ts";
import { choosePasses, optionalPasses, type PassChoice } from "../pass-choice.ts";
import type { Backend } from "../program-map.ts";
import { encloses, rangeOf, type SourceRange } from "../syntax/source.ts";

export interface PassStep {
  readonly name: string;
  readonly ms: number;
  readonly statements: number;
  /** Whether it may be left out or moved. */
  readonly isOptional: boolean;
}

export interface IrLine {
  readonly text: string;
  readonly change?: "added" | "removed";
  readonly source?: SourceRange;
}

/** The first step is lowering. */
export function tracePasses(checked: CheckedProgram, backend: Backend, choice?: PassChoice) {
  const steps: PassStep[] = [];
  const programs: Program[] = [];
  const optional = optionalPasses(backend);
  let started = performance.now();
  runPasses(checked, backend, choosePasses(backend, choice), {
    observe({ name, stage }, program) {
      const ms = performance.now() - started;
      const statements = program.definitions.reduce((sum, { body }) => sum + countStatements(body.statements), 0);
      steps.push({ name, ms, statements, isOptional: optional.includes(name) && stage === "parallel" });
      programs.push(program);
      started = performance.now();
    },
  });
  return { steps, programs };
}

/** With `within`, only the statements that come from there, and the lines that open and close the blocks around them. */
export function linesOf(program: Program, within?: SourceRange): IrLine[] {
  const origins: Origin[] = [];
  const marked = printProgram(program, (origin) => `\0${origins.push(origin) - 1}`);
  const lines = marked
    .trimEnd()
    .split("\n")
    .map((line) => {
      const [text, mark] = line.split("\0");
      return { text, origin: mark ? origins[Number(mark)] : undefined, isKept: !within };
    });
  const open: typeof lines = [];
  for (const line of within ? lines : []) {
    const opener = /^\s*\}/.test(line.text) ? open.pop() : undefined;
    const isChosen = line.origin && userFrames(line.origin).some(({ span }) => encloses(within!, rangeOf(span)));
    line.isKept = isChosen || (opener?.isKept ?? (!line.origin && open.at(-1)?.isKept === true));
    if (isChosen) for (const around of open) around.isKept = true;
    if (line.text.endsWith("{")) open.push(line);
  }
  return lines
    .filter(({ isKept }) => isKept)
    .map(({ text, origin }) => ({ text, source: origin && sourceExpression(origin) }));
}

const patienceMs = 1000;

/** Every pass numbers its variables afresh, so their numbers make no difference. */
export function changesBetween(before: readonly IrLine[], after: readonly IrLine[]): IrLine[] {
  const bare = (lines: readonly IrLine[]) => lines.map(({ text }) => text.trim().replace(/_\d+\b/g, "_"));
  const parts = diffArrays(bare(before), bare(after), { timeout: patienceMs }) ?? [
    { removed: true, added: false, count: before.length },
    { removed: false, added: true, count: after.length },
  ];
  let [old, recent] = [0, 0];
  return parts.flatMap(({ added, removed, count }): IrLine[] => {
    if (!added) old += count;
    if (removed) return before.slice(old - count, old).map((line) => ({ ...line, change: "removed" }));
    return after.slice(recent, (recent += count)).map((line) => (added ? { ...line, change: "added" } : line));
  });
}
