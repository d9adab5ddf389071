/** A program's core IR after the last pass, with its origins marked. */
import { runPasses } from "../../compiler/compile.ts";
import { originMark } from "../../compiler/core/origins.ts";
import { printProgram } from "../../compiler/core/print.ts";
import { checkFile, type SourceText } from "../../compiler/driver/sources.ts";
import { chosenSwitches } from "../../compiler/driver/switches.ts";
import { choosePasses } from "../../compiler/pass-choice.ts";
import type { Backend } from "../../compiler/program-map.ts";
import { requireNoErrors } from "../../compiler/syntax/diagnostics.ts";

/** `sources` holds every file of the program, the main one first. */
export function irOf(sources: readonly SourceText[], backend: Backend): string {
  const checked = checkFile(sources[0].path, Object.fromEntries(sources.map(({ path, text }) => [path, text])));
  requireNoErrors(checked.diagnostics);
  const program = runPasses(checked, backend, choosePasses(backend, undefined), { switches: chosenSwitches() });
  return printProgram(program, (origin) => ` ${originMark(origin)}`);
}
