/** From the core IR, with its memory explicit, to ImpCode. */
import { calleesOf, CallGraph } from "../core/call-graph.ts";
import { entryNames, is, type Program, type Statement } from "../core/ir.ts";
import { forEachStatement } from "../core/traverse.ts";
import { CostNotes } from "../costs/notes.ts";
import { CpuGenerator } from "../cpu/generator.ts";
import { MulticoreGenerator } from "../multicore/generator.ts";
import { type Backend, type EntryPoint, isCpu } from "../program-map.ts";
import { Bindings } from "./bindings.ts";
import type { Switches } from "../switches.ts";
import type { FunctionCode } from "./code.ts";
import { HostGenerator } from "./host.ts";
import { kernelCanFail } from "./kernels/kernel.ts";
import { markStableParameters } from "./kernels/specialise.ts";
import { generateDeviceFunction } from "./kernels/thread.ts";
import { Tables } from "./tables.ts";

export interface ImpProgram {
  readonly functions: readonly FunctionCode[];
  /** Each after those that it calls. */
  readonly deviceFunctions: readonly FunctionCode[];
  readonly entryPoints: readonly { readonly description: EntryPoint; readonly code: FunctionCode | undefined }[];
  readonly tables: Tables;
}

export function generateImpCode(
  program: Program,
  backend: Backend,
  switches: Switches,
  countsCosts = false,
): ImpProgram {
  const graph = new CallGraph(program);
  const tables = new Tables();
  const kernels: Statement[] = [];
  for (const { body } of program.definitions) {
    forEachStatement(
      body.statements,
      (statement) => is(statement, isCpu(backend) ? "sweep" : "kernel") && kernels.push(statement),
    );
  }
  const calledInKernels = graph.calleesFirst(calleesOf(kernels));
  const kernelsCanFail = kernels.some((statement) => is(statement, "kernel") && kernelCanFail(statement.operation));
  const Generator = backend === "multicore" ? MulticoreGenerator : backend === "c" ? CpuGenerator : HostGenerator;
  const [entries, inKernels] = [entryNames(program), new Set(calledInKernels)];
  const functions = new Map(
    graph.calleesFirst().map((name) => {
      const definition = graph.definition(name);
      const bindings = new Bindings(definition);
      const isEntry = entries.has(name);
      const options = {
        backend,
        reusesMemory: switches.reuse,
        kernelsCanFail,
        isInKernel: inKernels.has(name),
        costs: countsCosts ? new CostNotes(definition.body, bindings, tables, isEntry) : undefined,
      };
      return [name, new Generator(bindings, tables, options).function(definition)];
    }),
  );
  for (const { body } of isCpu(backend) ? [] : functions.values()) markStableParameters(body);
  return {
    functions: [...functions.values()],
    deviceFunctions: isCpu(backend)
      ? []
      : calledInKernels.map((name) => generateDeviceFunction(graph.definition(name), tables)),
    entryPoints: program.entryPoints.map(({ description, definition }) => ({
      description,
      code: functions.get(definition ?? ""),
    })),
    tables,
  };
}
