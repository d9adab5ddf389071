/** From the core IR, with its memory explicit, to ImpCode. */
import { is, type Program, type Statement } from "../core/ir.ts";
import { forEachStatement } from "../core/traverse.ts";
import { calleesOf, CallGraph } from "../passes/inline.ts";
import type { Backend, EntryPoint } from "../program-map.ts";
import type { FunctionCode } from "./code.ts";
import { generateHostFunction } from "./host.ts";
import { kernelCanFail } from "./kernels/kernel.ts";
import { generateDeviceFunction } from "./kernels/thread.ts";
import { Tables } from "./tables.ts";

export interface ImpProgram {
  readonly functions: readonly FunctionCode[];
  /** Each after those that it calls. */
  readonly deviceFunctions: readonly FunctionCode[];
  readonly entryPoints: readonly { readonly description: EntryPoint; readonly code: FunctionCode | undefined }[];
  readonly tables: Tables;
}

export function generateImpCode(program: Program, backend: Backend): ImpProgram {
  const graph = new CallGraph(program);
  const tables = new Tables();
  const kernels: Statement[] = [];
  for (const { body } of program.definitions) {
    forEachStatement(
      body.statements,
      (statement) => is(statement, backend === "c" ? "sweep" : "kernel") && kernels.push(statement),
    );
  }
  const calledInKernels = graph.calleesFirst(calleesOf(kernels));
  const kernelsCanFail = kernels.some((statement) => is(statement, "kernel") && kernelCanFail(statement.operation));
  const functions = new Map(
    graph.calleesFirst().map((name) => {
      const options = { backend, kernelsCanFail, isInKernel: calledInKernels.includes(name) };
      return [name, generateHostFunction(graph.definition(name), tables, options)];
    }),
  );
  return {
    functions: [...functions.values()],
    deviceFunctions:
      backend === "c" ? [] : calledInKernels.map((name) => generateDeviceFunction(graph.definition(name), tables)),
    entryPoints: program.entryPoints.map(({ description, definition }) => ({
      description,
      code: functions.get(definition ?? ""),
    })),
    tables,
  };
}
