/**
 * Replaces calls by the called function's body, and drops the functions that are then unused.
 *
 * A function is inlined if it is small or called once, or if it works on arrays and the caller is not yet large. A GPU
 * kernel can call only scalar functions that cannot fail, so the others are inlined into sweeps whatever their size.
 */
import type { Builder } from "../core/builder.ts";
import { type Atom, type Definition, is, isArray, type Origin, type Program, type Statement } from "../core/ir.ts";
import { Rewriter } from "../core/rewrite.ts";
import { countStatements, forEachStatement, someStatement } from "../core/traverse.ts";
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
      graph.replace(rewritten(definition, (b) => new Inliner(b, graph, !isCpu(backend))));
    }
    return { ...program, definitions: graph.calleesFirst().map((name) => graph.definition(name)) };
  },
};

export class CallGraph {
  private readonly definitions: Map<string, Definition>;
  private readonly calls = new Map<string, string[]>();
  private readonly roots: readonly string[];

  constructor({ definitions, entryPoints }: Program) {
    this.definitions = new Map();
    this.roots = entryPoints.flatMap(({ definition }) => definition ?? []);
    for (const definition of definitions) this.replace(definition);
  }

  definition(name: string): Definition {
    const definition = this.definitions.get(name);
    if (!definition) throw new Error(`no function is called ${name}`);
    return definition;
  }

  replace(definition: Definition): void {
    this.definitions.set(definition.signature.name, definition);
    this.calls.set(definition.signature.name, calleesOf(definition.body.statements));
  }

  /** A name for each call. */
  callees(name: string): readonly string[] {
    return this.calls.get(name) ?? [];
  }

  callCount(name: string): number {
    return [...this.calls.values(), this.roots].flat().filter((callee) => callee === name).length;
  }

  /** The functions that can be reached, each after those it calls, recursion aside. */
  calleesFirst(roots = this.roots): string[] {
    const seen = new Set<string>();
    const order: string[] = [];
    const visit = (name: string) => {
      if (seen.has(name)) return;
      seen.add(name);
      this.callees(name).forEach(visit);
      order.push(name);
    };
    roots.forEach(visit);
    return order;
  }

  isRecursive(name: string): boolean {
    return this.calleesFirst(this.callees(name)).includes(name);
  }

  runsOnDevice(name: string): boolean {
    const needsHost = ({ operation, results }: Statement) =>
      operation.kind === "assert" || operation.kind === "trace" || results.some(isArray);
    return this.calleesFirst([name]).every((each) => {
      const { parameters, body } = this.definition(each);
      const hasSweeps = someStatement(body.statements, (statement) => is(statement, "sweep"));
      return (
        !this.isRecursive(each) && !parameters.some(isArray) && !hasSweeps && !someStatement(body.statements, needsHost)
      );
    });
  }
}

export function calleesOf(statements: readonly Statement[]): string[] {
  const names: string[] = [];
  forEachStatement(statements, ({ operation }) => operation.kind === "call" && names.push(operation.callee.name));
  return names;
}

class Inliner extends Rewriter {
  private readonly graph: CallGraph;
  private readonly forDevice: boolean;
  private sweepDepth = 0;
  private growth = 0;
  /** Gives the origins of the function being inlined their callers. */
  private relocate = (origin: Origin): Origin => origin;

  constructor(b: Builder, graph: CallGraph, forDevice: boolean) {
    super(b);
    this.graph = graph;
    this.forDevice = forDevice;
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { operation } = statement;
    this.b.origin = this.relocate(statement.origin);
    if (operation.kind === "call" && this.shouldInline(operation.callee.name)) {
      const { parameters, body } = this.graph.definition(operation.callee.name);
      const outer = this.relocate;
      this.relocate = calledFrom(this.b.origin);
      this.growth += countStatements(body.statements);
      this.bind(parameters, this.atoms(operation.args));
      const results = this.block(body);
      this.relocate = outer;
      return results;
    }
    const entered = operation.kind === "sweep" ? 1 : 0;
    this.sweepDepth += entered;
    const results = this.copy(statement);
    this.sweepDepth -= entered;
    return results;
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

/** Gives the origins of an inlined function their caller. */
export function calledFrom(call: Origin): (origin: Origin) => Origin {
  const known = new Map<Origin, Origin>();
  const relocate = (origin: Origin): Origin => {
    const moved = known.get(origin) ?? { ...origin, caller: origin.caller ? relocate(origin.caller) : call };
    known.set(origin, moved);
    return moved;
  };
  return relocate;
}
