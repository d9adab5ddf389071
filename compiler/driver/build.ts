/** From a source file to an executable. */
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { type CompileOptions, compileProgram } from "../compile.ts";
import { type Backend, isCpu, type ProgramMap } from "../program-map.ts";
import { isError, ProgramError, type Diagnostic } from "../syntax/diagnostics.ts";
import { BuildError } from "./c-compiler.ts";
import { linkExecutable, withDeviceHeaders } from "./link.ts";
import { checkFile, type Overlay, type SourceText } from "./sources.ts";
import { chosenSwitches } from "./switches.ts";

export { BuildError };

export interface BuildOptions extends CompileOptions {
  readonly path: string;
  readonly backend: Backend;
  readonly output: string;
  readonly overlay?: Overlay;
  /** Ends the C compiler, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Called before the executable is written. Throwing prevents that. */
  readonly onWarnings?: (warnings: readonly Diagnostic[]) => void;
}

export interface Build {
  readonly map: ProgramMap;
  readonly hostCode: string;
  /** The whole text that the device's compiler is given. Empty on the CPU back ends. */
  readonly deviceCode: string;
  /** The user's files as they were compiled, the main one first. */
  readonly sources: readonly SourceText[];
  readonly warnings: readonly Diagnostic[];
  /** Parsing and type checking; Kenaz's passes; and the C compiler and linker. */
  readonly timings: { readonly checkMs: number; readonly compileMs: number; readonly linkMs: number };
}

/** Rejects with `ProgramError` for an error in the program, and with `BuildError` for trouble around it. */
export async function buildExecutable(options: BuildOptions): Promise<Build> {
  const { path, backend, output, overlay, signal, onWarnings } = options;
  const started = performance.now();
  const checked = checkFile(path, overlay);
  const { sources, diagnostics } = checked;
  if (diagnostics.some(isError)) throw new ProgramError(diagnostics.filter(isError));
  const checkedAt = performance.now();
  checkOutput(output, sources);
  const compiled = compileProgram(checked, backend, { ...options, switches: options.switches ?? chosenSwitches() });
  const { map, hostCode, deviceCode: kernels } = compiled;
  const warnings = [...diagnostics, ...compiled.warnings];
  onWarnings?.(warnings);
  const compiledAt = performance.now();
  const deviceCode = isCpu(backend) ? "" : withDeviceHeaders(kernels, backend);
  await linkExecutable({ backend, hostCode, deviceCode, output, signal });

  const linkMs = performance.now() - compiledAt;
  const timings = { checkMs: checkedAt - started, compileMs: compiledAt - checkedAt, linkMs };
  return { map, hostCode, deviceCode, sources, warnings, timings };
}

function checkOutput(output: string, sources: readonly SourceText[]): void {
  const find = (path: string) => statSync(path, { throwIfNoEntry: false, bigint: true });
  const refuse = (reason: string) => new BuildError(`Cannot write the executable to ${output}: ${reason}.`);
  if (!find(dirname(output))?.isDirectory()) throw refuse(`there is no folder ${dirname(output)}`);
  const existing = find(output);
  if (!existing) return;
  if (existing.isDirectory()) throw refuse("it is a folder");
  for (const { path } of sources) {
    const source = find(path);
    if (source?.dev === existing.dev && source.ino === existing.ino) throw refuse("it is a source file of the program");
  }
}
