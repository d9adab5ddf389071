/** Which functions of a program call which. */
import { type Definition, isArray, type Program, type Statement } from "./ir.ts";
import { forEachStatement, someStatement } from "./traverse.ts";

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
