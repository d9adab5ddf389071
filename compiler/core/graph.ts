/** The flow of data between a program's array operations, for GraphViz. An edge between two sweeps is no fusion. */
import { isArray, type Atom, type Block, type Program, type Statement, type Variable } from "./ir.ts";
import { rangeText, sourceExpression } from "./origins.ts";
import { binder } from "./print.ts";
import { contains, freeVariables, nestedIn } from "./traverse.ts";

/** A node, and the result of it that a value comes from. */
type Source = readonly [node: string, result: Variable];

const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
const isShown = (statement: Statement) => contains([statement], "sweep", "kernel", "call", "update");

function labelOf({ operation, origin }: Statement): string {
  const origins = [origin, ...("fused" in operation ? operation.fused : [])];
  const places = new Set(origins.map((each) => rangeText(sourceExpression(each))));
  const roles =
    operation.kind === "sweep"
      ? [
          ...(operation.reductions.length > 0 ? ["reduces"] : []),
          ...(operation.body.statements.some((inner) => inner.operation.kind === "prefix") ? ["scans"] : []),
        ]
      : [];
  const kind = operation.kind === "call" ? `call ${operation.callee.name}` : operation.kind;
  return [[kind, ...roles].join(", "), ...places].join("\n");
}

class Graph {
  readonly lines: string[] = [];
  /** Drawn after all clusters, as GraphViz would put both ends of an edge in the cluster that names it. */
  readonly edges: string[] = [];
  readonly #sources = new Map<Atom, readonly Source[]>();
  #count = 0;

  node(label: string, shape: string, inputs: Iterable<Atom>, results: readonly Variable[]): string {
    const node = `n${this.#count++}`;
    this.lines.push(`${node} [label=${quoted(label)}, shape=${shape}];`);
    this.#connect(inputs, node, "solid");
    for (const result of results) this.#sources.set(result, [[node, result]]);
    return node;
  }

  cluster(label: string, draw: () => void): void {
    this.lines.push(`subgraph cluster${this.#count++} {`, `label=${quoted(label)};`);
    draw();
    this.lines.push("}");
  }

  /** Scalar work and views are not drawn, but pass on what they depend on. */
  block({ statements }: Block): void {
    for (const statement of statements) {
      if (isShown(statement)) this.#statement(statement);
      else {
        const sources = this.#sourcesOf(freeVariables(statement));
        for (const result of statement.results) this.#sources.set(result, sources);
      }
    }
  }

  #statement(statement: Statement): void {
    const { operation, results } = statement;
    const draw = () => this.node(labelOf(statement), "box", freeVariables(statement), results);
    const nested = nestedIn(operation).filter(({ block }) => block.statements.some(isShown));
    if (nested.length === 0) return void draw();
    this.cluster("", () => {
      const node = draw();
      for (const { bound, block } of nested) {
        for (const variable of bound.filter(isArray)) this.#sources.set(variable, [[node, variable]]);
        this.block(block);
        this.#connect(block.results, node, "dashed");
      }
    });
  }

  #sourcesOf = (atoms: Iterable<Atom>) => [...new Set([...atoms].flatMap((atom) => this.#sources.get(atom) ?? []))];

  #connect(atoms: Iterable<Atom>, to: string, style: string): void {
    for (const [from, result] of this.#sourcesOf(atoms)) {
      this.edges.push(`${from} -> ${to} [label=${quoted(binder(result))}, style=${style}];`);
    }
  }
}

export function fusionGraph({ definitions }: Program): string {
  const graph = new Graph();
  for (const { signature, parameters, body } of definitions) {
    graph.cluster(signature.name, () => {
      for (const array of parameters.filter(isArray)) graph.node(array.hint || "argument", "ellipse", [], [array]);
      graph.block(body);
      graph.node("result", "ellipse", body.results, []);
    });
  }
  return ["digraph {", ...graph.lines, ...graph.edges, "}\n"].join("\n");
}
