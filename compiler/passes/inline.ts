/**
 * Replaces calls by the called function's body, and drops the functions that are then unused.
 *
 * A function is inlined if it is small or called once, or if it works on arrays and the caller is not yet large. A GPU
 * kernel can call only scalar functions that cannot fail, so the others are inlined into sweeps whatever their size.
 */
import type { Builder } from "../core/builder.ts";
import { CallGraph } from "../core/call-graph.ts";
import { Inliner } from "../core/inliner.ts";
import { type Atom, type Definition, isArray, type Signature, type Statement } from "../core/ir.ts";
import { countStatements } from "../core/traverse.ts";
import { isCpu } from "../program-map.ts";
import { type Pass, rewritten } from "./pass.ts";

const smallFunction = 30;
const growthPerCaller = 20_000;

export const inline: Pass = {
  name: "inline",
  stage: "parallel",
  run(program, { backend }) {
    const graph = new CallGraph(program);
    for (const name of graph.calleesFirst()) {
      const definition = graph.definition(name);
      if (graph.callees(name).length === 0) continue;
      graph.replace(rewritten(definition, (b) => new CallInliner(b, graph, !isCpu(backend))));
    }
    return { ...program, definitions: graph.calleesFirst().map((name) => graph.definition(name)) };
  },
};

class CallInliner extends Inliner {
  private readonly graph: CallGraph;
  private readonly forDevice: boolean;
  private sweepDepth = 0;

  constructor(b: Builder, graph: CallGraph, forDevice: boolean) {
    super(b);
    this.graph = graph;
    this.forDevice = forDevice;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const entered = Number(statement.operation.kind === "sweep");
    this.sweepDepth += entered;
    const results = super.rewrite(statement);
    this.sweepDepth -= entered;
    return results;
  }

  protected inlined({ name }: Signature): Definition | undefined {
    return this.shouldInline(name) ? this.graph.definition(name) : undefined;
  }

  private shouldInline(name: string): boolean {
    const { signature, parameters, body } = this.graph.definition(name);
    if (this.graph.isRecursive(name)) return false;
    if (this.forDevice && this.sweepDepth > 0 && !this.graph.runsOnDevice(name)) return true;
    if (signature.inlining === "never") return false;
    if (this.graph.callCount(name) === 1) return true;
    const mayFuse = parameters.some(isArray) || body.results.some(isArray);
    return this.growth < growthPerCaller && (mayFuse || countStatements(body.statements) <= smallFunction);
  }
}
