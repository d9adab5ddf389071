/** From a checked program to generated code and its program map. */
import type { CheckedProgram } from "./check.ts";
import type { Program } from "./core/ir.ts";
import { printProgram } from "./core/print.ts";
import { generateImpCode } from "./imp/generate.ts";
import { type Api, describeApi } from "./interface/api.ts";
import { printTables, tunablesOfEntries } from "./interface/tables.ts";
import { lower, type LowerOptions } from "./lower/lower.ts";
import { choosePasses, type PassChoice } from "./pass-choice.ts";
import type { Pass } from "./passes/pass.ts";
import { Remarks } from "./passes/remarks.ts";
import { attributeWarnings } from "./passes/warnings.ts";
import { placeSites } from "./place-sites.ts";
import { printDeviceCode, printHostCode } from "./print/program.ts";
import type { Backend, ProgramMap } from "./program-map.ts";
import { allOn, type Switches } from "./switches.ts";
import { type Diagnostic, fail } from "./syntax/diagnostics.ts";

export interface Compiled {
  /** C that includes `kenaz.h` and `scalar.h`, and defines `kz_the_program`. */
  readonly hostCode: string;
  /** OpenCL C or CUDA, to follow the text of `scalar.h` and `kernel.h`. Empty on the CPU back ends. */
  readonly deviceCode: string;
  readonly map: ProgramMap;
  /** After the last pass, in a build that counts costs. */
  readonly ir: string | undefined;
  /** Beyond the type checker's. */
  readonly warnings: readonly Diagnostic[];
  /** Of a library or a server, with the names of each entry point's tuning parameters. */
  readonly offer?: { readonly api: Api; readonly tunables: readonly (readonly string[])[] };
}

/** Sees the IR after lowering and after each pass: to verify it, print it or time the pass. */
export type Observer = (pass: Pick<Pass, "name" | "stage">, program: Program) => void;

export interface CompileOptions extends Omit<LowerOptions, "readsLeaves"> {
  readonly observe?: Observer;
  readonly switches?: Switches;
  readonly passes?: PassChoice;
  /** Puts each kernel's costs in the map, makes a traced launch report its sizes, and lets any entry point run. */
  readonly countsCosts?: boolean;
}

/** Within the limits this takes a smaller stack than Kenaz asks for, or several kinds of nesting multiplied. */
function orTooDeep<Result>({ entryDefinitions }: CheckedProgram, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof RangeError && error.message.includes("call stack"))) throw error;
    fail(entryDefinitions[0].variable.span, "the program is nested too deeply for the compiler's stack", {
      notes: ["shorten the longest chain of functions or modules that use each other"],
    });
  }
}

/** Lowers a program to the core IR, and takes it through exactly these passes. */
export function runPasses(
  checked: CheckedProgram,
  backend: Backend,
  passes: readonly Pass[],
  options: CompileOptions,
  remarks = new Remarks(),
): Program {
  const { observe, switches = allOn } = options;
  return orTooDeep(checked, () => {
    let program = lower(checked, { ...options, readsLeaves: options.countsCosts });
    observe?.({ name: "lower", stage: "parallel" }, program);
    for (const pass of passes) {
      program = pass.run(program, { backend, switches, remark: (...remark) => remarks.add(pass.name, ...remark) });
      observe?.(pass, program);
    }
    return program;
  });
}

export function compileProgram(checked: CheckedProgram, backend: Backend, options: CompileOptions = {}): Compiled {
  const remarks = new Remarks();
  const program = runPasses(checked, backend, choosePasses(backend, options.passes), options, remarks);
  const code = orTooDeep(checked, () =>
    generateImpCode(program, backend, options.switches ?? allOn, options.countsCosts),
  );
  const {
    kernels,
    tunables,
    captures,
    sites: { items },
  } = code.tables;
  for (const { origin, applied, message } of code.tables.remarks)
    remarks.add("generate-code", origin, applied, message);
  const sites = options.countsCosts ? placeSites(items, kernels, checked) : items;
  const entryPoints = code.entryPoints.map(({ description }) => description);
  const compiled = {
    hostCode: printHostCode(code, backend),
    deviceCode: printDeviceCode(code, backend),
    map: {
      entryPoints,
      kernels,
      sites,
      remarks: remarks.list(),
      tunables: tunables.items,
      ...(captures.size > 0 && { captures: [...captures] }),
    },
    ir: options.countsCosts ? printProgram(program) : undefined,
    warnings: attributeWarnings(program),
  };
  if ((options.product ?? "executable") === "executable") return compiled;
  const [api, read] = [describeApi(checked), tunablesOfEntries(code)];
  const offer = { api, tunables: read.map((positions) => positions.map((at) => tunables.items[at].name)) };
  return { ...compiled, hostCode: compiled.hostCode + printTables(api, read), offer };
}
