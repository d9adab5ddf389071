/** The shape of a file, from its syntax alone: its declarations, and what can be folded away. */
import type * as ast from "../syntax/ast.ts";
import { bareDeclaration, childrenOf, walk, type Node } from "../syntax/nodes.ts";
import { lineAt, rangeOf, type SourceRange } from "../syntax/source.ts";
import type { Kind } from "./describe.ts";
import type { Project } from "./project.ts";

export interface OutlineItem {
  readonly name: string;
  readonly kind: Kind | "entry";
  readonly range: SourceRange;
  readonly nameRange: SourceRange;
  readonly children: readonly OutlineItem[];
}

/** The lines after `line`, up to and including `endLine`, can be hidden. */
export interface Fold {
  readonly line: number;
  readonly endLine: number;
}

type Item = ast.Declaration | ast.Specification;

function itemsOf(item: Item, isTop: boolean): OutlineItem[] {
  const bare =
    item.kind === "local" || item.kind === "attribute" || item.kind === "invalid" ? bareDeclaration(item) : item;
  const children = bare.kind === "definition" ? [] : childrenOf(bare).flatMap(membersOf);
  if (!("name" in bare) || !bare.name?.name) return children;
  const { name, span } = bare.name;
  const isEntry = bare.kind === "definition" && isTop && (bare.keyword === "entry" || name === "main");
  const kind = isEntry ? "entry" : kindOfItem(bare);
  return [{ name, kind, range: rangeOf(item.span), nameRange: rangeOf(span), children }];
}

function membersOf(node: Node): OutlineItem[] {
  if (node.kind === "structure") return node.declarations.flatMap((item) => itemsOf(item, false));
  if (node.kind === "specifications") return node.specifications.flatMap((item) => itemsOf(item, false));
  if (node.kind === "functor") return membersOf("body" in node ? node.body : node.result);
  if (node.kind === "with") return membersOf(node.signature);
  return node.kind === "ascription" && "module" in node ? membersOf(node.module) : [];
}

function kindOfItem(item: Item): Kind {
  if (item.kind === "type" || item.kind === "module") return item.kind;
  if (item.kind === "moduleType") return "signature";
  const isConstant =
    item.kind === "value" ? item.type.kind !== "function" : item.kind === "definition" && item.parameters.length === 0;
  return isConstant ? "constant" : "function";
}

export const outline = (project: Project, path: string): OutlineItem[] =>
  project.parse(path).declarations.flatMap((declaration) => itemsOf(declaration, true));

/** These are as long as what follows their first part, which is seldom what one wants hidden. */
const unfoldable = new Set<Node["kind"]>(["block", "infix", "invalid"]);

/** The longest fold from each line between two offsets. */
export function folds(project: Project, path: string, start = 0, end = Infinity): Fold[] {
  const { source, declarations } = project.parse(path);
  const longest = new Map<number, number>();
  function add(from: number, to: number): void {
    const [line, endLine] = [lineAt(source, from), lineAt(source, to)];
    if (endLine > (longest.get(line) ?? line)) longest.set(line, endLine);
  }
  walk(declarations, ({ kind, span }) => unfoldable.has(kind) || add(span.start, span.end), start, end);
  for (const { 0: comment, index } of source.text.matchAll(/^[ \t]*--.*(?:\r?\n[ \t]*--.*)+/gm)) {
    if (index <= end && index + comment.length >= start) add(index, index + comment.length);
  }
  return [...longest].map(([line, endLine]) => ({ line, endLine })).sort((a, b) => a.line - b.line);
}
