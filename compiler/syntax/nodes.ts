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

/** Every node has a `kind` and a `span`, and nothing else in the tree has both. */
function forEachChild(holder: object, visit: (child: Node) => void): void {
  for (const key in holder) if (key !== "span") forEachNode((holder as Record<string, unknown>)[key], visit);
}

function forEachNode(part: unknown, visit: (node: Node) => void): void {
  if (typeof part !== "object" || part === null) return;
  if (Array.isArray(part)) for (let at = 0; at < part.length; at++) forEachNode(part[at], visit);
  else if (!("span" in part)) forEachChild(part, visit);
  else if ("kind" in part) visit(part as Node);
}

export function childrenOf(node: Node): Node[] {
  const found: Node[] = [];
  forEachChild(node, (child) => found.push(child));
  return found;
}

/** Visits the nodes that touch the offsets from `start` to `end`, each before those inside it. */
export function walk(nodes: readonly Node[], visit: (node: Node) => void, start = 0, end = Infinity): void {
  function enter(node: Node): void {
    if (node.span.end < start || node.span.start > end) return;
    visit(node);
    if (node.kind !== "name" && node.kind !== "literal") forEachChild(node, enter);
  }
  nodes.forEach(enter);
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
