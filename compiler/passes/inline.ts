/**
 * Replaces calls by the called function's body, and drops the functions that are then unused.
 *
 * A function is inlined if it is small or called once, or if it works on arrays and the caller is not yet large. A GPU
 * kernel can call only scalar functions that cannot fail, so the others are inlined into sweeps whatever their size.
 */
import type { Builder } from "../core/builder.ts";
import { type Atom, type Definition, isArray, type Origin, type Program, type Statement } from "../core/ir.ts";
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
  private readonly callCounts = new Map<string, number>();
  private readonly fitForDevice = new Map<string, boolean>();
  /** Inlining changes no cycle, as it leaves their functions alone. */
  private recursive: ReadonlySet<string> | undefined;

  constructor({ definitions, entryPoints }: Program) {
    this.definitions = new Map();
    this.roots = entryPoints.flatMap(({ definition }) => definition ?? []);
    this.count(this.roots, 1);
    for (const definition of definitions) this.replace(definition);
  }

  definition(name: string): Definition {
    const definition = this.definitions.get(name);
    if (!definition) throw new Error(`no function is called ${name}`);
    return definition;
  }

  replace(definition: Definition): void {
    const { name } = definition.signature;
    this.count(this.callees(name), -1);
    this.definitions.set(name, definition);
    this.calls.set(name, calleesOf(definition.body.statements));
    this.count(this.callees(name), 1);
  }

  private count(callees: readonly string[], change: number): void {
    for (const callee of callees) this.callCounts.set(callee, this.callCount(callee) + change);
  }

  /** A name for each call. */
  callees(name: string): readonly string[] {
    return this.calls.get(name) ?? [];
  }

  callCount(name: string): number {
    return this.callCounts.get(name) ?? 0;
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
    return (this.recursive ??= this.inCycles()).has(name);
  }

  /** Kosaraju's algorithm: taken callers first, what reaches a function and is not yet seen is its component. */
  private inCycles(): Set<string> {
    const edges = [...this.calls].flatMap(([caller, callees]) => callees.map((callee) => ({ caller, callee })));
    const callsOf = Map.groupBy(edges, ({ callee }) => callee);
    const [seen, found] = [new Set<string>(), new Set<string>()];
    for (const first of this.calleesFirst([...this.calls.keys()]).reverse()) {
      if (seen.has(first)) continue;
      const component = [first];
      seen.add(first);
      for (const member of component) {
        for (const { caller } of callsOf.get(member) ?? [])
          if (seen.size < seen.add(caller).size) component.push(caller);
      }
      if (component.length > 1 || this.callees(first).includes(first)) for (const name of component) found.add(name);
    }
    return found;
  }

  /** The function and those that it calls must not be replaced afterwards. */
  runsOnDevice(name: string): boolean {
    const needsHost = ({ operation, results }: Statement) =>
      ["assert", "trace", "sweep"].includes(operation.kind) || results.some(isArray);
    const { parameters, body } = this.definition(name);
    const runs =
      this.fitForDevice.get(name) ??
      (!this.isRecursive(name) &&
        !parameters.some(isArray) &&
        !someStatement(body.statements, needsHost) &&
        this.callees(name).every((callee) => this.runsOnDevice(callee)));
    this.fitForDevice.set(name, runs);
    return runs;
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
