/** The flow of data between a program's array operations. An edge between two sweeps is no fusion. */
import type { SourceRange } from "../syntax/source.ts";
import { isArray, type Atom, type Block, type Program, type Statement, type Variable } from "./ir.ts";
import { rangeText, sourceExpression } from "./origins.ts";
import { binder } from "./print.ts";
import { contains, freeVariables, nestedIn } from "./traverse.ts";

export interface FlowNode {
  readonly label: string;
  /** Of all that was fused into it. Empty for an argument or a result. */
  readonly sources: readonly SourceRange[];
  /** The position of the function or operation that it is in. */
  readonly parent: number | undefined;
}

export interface FlowEdge {
  readonly from: number;
  readonly to: number;
  readonly label: string;
  /** Whether it leads from an operation's body back to the operation. */
  readonly isYield: boolean;
}

export interface Flow {
  readonly nodes: FlowNode[];
  readonly edges: FlowEdge[];
}

/** A node, and the result of it that a value comes from. */
type Source = readonly [node: number, result: Variable];

const isShown = (statement: Statement) => contains([statement], "sweep", "kernel", "call", "update");

function labelOf({ operation }: Statement): string {
  if (operation.kind === "call") return `call ${operation.callee.name}`;
  if (operation.kind !== "sweep") return operation.kind;
  const scans = operation.body.statements.some((inner) => inner.operation.kind === "prefix");
  return ["sweep", ...(operation.reductions.length > 0 ? ["reduces"] : []), ...(scans ? ["scans"] : [])].join(", ");
}

function sourcesOf({ operation, origin }: Statement): SourceRange[] {
  const sources = [origin, ...("fused" in operation ? operation.fused : [])].map(sourceExpression);
  return [...new Map(sources.map((source) => [rangeText(source), source])).values()];
}

class Graph implements Flow {
  readonly nodes: FlowNode[] = [];
  readonly edges: FlowEdge[] = [];
  readonly #sources = new Map<Atom, readonly Source[]>();

  node(node: FlowNode, inputs: Iterable<Atom>, results: readonly Variable[]): number {
    const position = this.nodes.push(node) - 1;
    this.#connect(inputs, position, false);
    for (const result of results) this.#sources.set(result, [[position, result]]);
    return position;
  }

  /** Scalar work and views are not drawn, but pass on what they depend on. */
  block({ statements }: Block, parent: number): void {
    for (const statement of statements) {
      if (isShown(statement)) this.#statement(statement, parent);
      else {
        const sources = this.#sourcesOf(freeVariables(statement));
        for (const result of statement.results) this.#sources.set(result, sources);
      }
    }
  }

  #statement(statement: Statement, parent: number): void {
    const node = { label: labelOf(statement), sources: sourcesOf(statement), parent };
    const position = this.node(node, freeVariables(statement), statement.results);
    for (const { bound, block } of nestedIn(statement.operation)) {
      if (!block.statements.some(isShown)) continue;
      for (const variable of bound.filter(isArray)) this.#sources.set(variable, [[position, variable]]);
      this.block(block, position);
      this.#connect(block.results, position, true);
    }
  }

  #sourcesOf = (atoms: Iterable<Atom>) => [...new Set([...atoms].flatMap((atom) => this.#sources.get(atom) ?? []))];

  #connect(atoms: Iterable<Atom>, to: number, isYield: boolean): void {
    for (const [from, result] of this.#sourcesOf(atoms)) this.edges.push({ from, to, label: binder(result), isYield });
  }
}

/** The nodes without a parent are the functions. */
export function flowOf({ definitions }: Program): Flow {
  const graph = new Graph();
  for (const { signature, parameters, body } of definitions) {
    const parent = graph.node({ label: signature.name, sources: [], parent: undefined }, [], []);
    for (const array of parameters.filter(isArray))
      graph.node({ label: array.hint || "argument", sources: [], parent }, [], [array]);
    graph.block(body, parent);
    graph.node({ label: "result", sources: [], parent }, body.results, []);
  }
  return { nodes: graph.nodes, edges: graph.edges };
}

const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

/** For GraphViz. Edges come last, as it would put both ends of an edge in the cluster that names it. */
export function fusionGraph(program: Program): string {
  const { nodes, edges } = flowOf(program);
  const inside = Map.groupBy(nodes.keys(), (position) => nodes[position].parent);
  function draw(position: number): string[] {
    const { label, sources, parent } = nodes[position];
    const text = quoted([label, ...sources.map(rangeText)].join("\n"));
    const own =
      parent === undefined
        ? `label=${text};`
        : `n${position} [label=${text}, shape=${sources.length > 0 ? "box" : "ellipse"}];`;
    const children = inside.get(position)?.flatMap(draw);
    return children
      ? [`subgraph cluster${position} {`, ...(parent === undefined ? [] : ['label="";']), own, ...children, "}"]
      : [own];
  }
  const arrows = edges.map(
    ({ from, to, label, isYield }) =>
      `n${from} -> n${to} [label=${quoted(label)}, style=${isYield ? "dashed" : "solid"}];`,
  );
  return ["digraph {", ...(inside.get(undefined) ?? []).flatMap(draw), ...arrows, "}\n"].join("\n");
}
