/** From a source file to an executable, a server or a library. */
import { statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { BuildError } from "../build-error.ts";
import { type CompileOptions, compileProgram } from "../compile.ts";
import { type Backend, isCpu, type ProgramMap } from "../program-map.ts";
import { requireNoErrors, type Diagnostic } from "../syntax/diagnostics.ts";
import { withEntryPoints } from "./entry-points.ts";
import { linkExecutable, withDeviceHeaders } from "./link.ts";
import { checkFile, type Overlay, type SourceText } from "./sources.ts";
import { chosenSwitches } from "./switches.ts";

export interface BuildOptions extends CompileOptions {
  readonly path: string;
  readonly backend: Backend;
  /** A library's three files have this name and an extension. */
  readonly output: string;
  readonly overlay?: Overlay;
  /** Functions to make entry points. */
  readonly entryPoints?: readonly string[];
  /** Ends the C compiler, and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Stands in for the C compiler and linker of this machine. */
  readonly link?: typeof linkExecutable;
  /** Called before the executable is written. Throwing prevents that. */
  readonly onWarnings?: (warnings: readonly Diagnostic[]) => void;
}

export interface Build {
  readonly map: ProgramMap;
  /** After the last pass, in a build that counts costs. */
  readonly ir?: string;
  readonly hostCode: string;
  /** The whole text that the device's compiler is given. Empty on the CPU back ends. */
  readonly deviceCode: string;
  /** The user's files as they were compiled, the main one first. */
  readonly sources: readonly SourceText[];
  readonly warnings: readonly Diagnostic[];
  /** Parsing and type checking; Kenaz's passes; and the C compiler and linker. */
  readonly timings: { readonly checkMs: number; readonly compileMs: number; readonly linkMs: number };
}

const libraryExtensions = ["c", "h", "json"] as const;

/** Rejects with `ProgramError` for an error in the program, and with `BuildError` for trouble around it. */
export async function buildExecutable(options: BuildOptions): Promise<Build> {
  const { path, backend, output, overlay, signal, onWarnings, product, link = linkExecutable } = options;
  const started = performance.now();
  const own = checkFile(path, overlay);
  const { sources, diagnostics } = own;
  requireNoErrors(diagnostics);
  const checked = withEntryPoints(own, options.entryPoints ?? []);
  const checkedAt = performance.now();
  const files = product === "library" ? libraryExtensions.map((extension) => `${output}.${extension}`) : [output];
  for (const file of files) checkOutput(file, sources);
  const compiled = compileProgram(checked, backend, { ...options, switches: options.switches ?? chosenSwitches() });
  const { map, hostCode, deviceCode: kernels } = compiled;
  const warnings = [...diagnostics, ...compiled.warnings];
  onWarnings?.(warnings);
  const compiledAt = performance.now();
  const deviceCode = isCpu(backend) ? "" : withDeviceHeaders(kernels, backend);
  if (product === "library") {
    const texts = (await import("./library.ts")).libraryFiles(compiled, backend, deviceCode, sources);
    libraryExtensions.forEach((extension, at) => writeFileSync(files[at], texts[extension]));
  } else await link({ backend, hostCode, deviceCode, output, isServer: product === "server", signal });

  const linkMs = performance.now() - compiledAt;
  const timings = { checkMs: checkedAt - started, compileMs: compiledAt - checkedAt, linkMs };
  return { map, ir: compiled.ir, hostCode, deviceCode, sources, warnings, timings };
}

export function checkOutput(output: string, sources: readonly SourceText[]): void {
  const find = (path: string) => statSync(path, { throwIfNoEntry: false, bigint: true });
  const refuse = (reason: string) => new BuildError(`Cannot write ${output}: ${reason}.`);
  if (!find(dirname(output))?.isDirectory()) throw refuse(`there is no folder ${dirname(output)}`);
  const existing = find(output);
  if (!existing) return;
  if (existing.isDirectory()) throw refuse("it is a folder");
  for (const { path } of sources) {
    const source = find(path);
    if (source?.dev === existing.dev && source.ino === existing.ino) throw refuse("it is a source file of the program");
  }
}
