/** The syntax tree as nested spans, for the walks that treat all kinds of node alike. */
import type * as ast from "./ast.ts";

export type Node =
  | ast.Declaration
  | ast.Module
  | ast.Signature
  | ast.Specification
  | ast.Expression
  | ast.Binding
  | ast.Step
  | ast.Pattern
  | ast.Type
  | ast.Dimension
  | ast.TypeParameter;

/** The nodes directly inside one. Every node has a `kind` and a `span`, and nothing else in the tree has both. */
export function childrenOf(node: Node): Node[] {
  const found: Node[] = [];
  function collect(holder: object): void {
    for (const part of Object.values(holder) as unknown[]) {
      if (typeof part !== "object" || part === null || "file" in part) continue;
      if ("kind" in part && "span" in part) found.push(part as Node);
      else collect(part);
    }
  }
  collect(node);
  return found;
}

/** Visits the nodes that touch the offsets from `start` to `end`, each before those inside it. */
export function walk(nodes: readonly Node[], visit: (node: Node) => void, start = 0, end = Infinity): void {
  for (const node of nodes) {
    if (node.span.end < start || node.span.start > end) continue;
    visit(node);
    walk(childrenOf(node), visit, start, end);
  }
}

/** The nodes around an offset, innermost first. */
export function nodesAround(nodes: readonly Node[], offset: number): Node[] {
  const found: Node[] = [];
  walk(nodes, (node) => found.push(node), offset, offset);
  return found.reverse();
}

/** A declaration without its `local` and attributes, and repaired if it has a syntax error. */
export function bareDeclaration(declaration: ast.Declaration): ast.Declaration {
  if (declaration.kind === "local" || declaration.kind === "attribute") return bareDeclaration(declaration.declaration);
  return declaration.kind === "invalid" && declaration.repaired ? bareDeclaration(declaration.repaired) : declaration;
}
