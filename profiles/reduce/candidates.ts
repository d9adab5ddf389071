/** The ways to make a program's text smaller. Many give a program with errors, which is cheap to find out. */
import { childrenOf, type Node, walk } from "../../compiler/syntax/nodes.ts";
import { parseFile } from "../../compiler/syntax/parser.ts";
import { sourceFile, textOf } from "../../compiler/syntax/source.ts";

export interface Cut {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

const constants = ["0", "1", "true", "false"];
const mostNames = 6;

/** How deep within an expression a part may be that takes its place. */
function partsOf(node: Node, depth = 3): Node[] {
  return depth === 0 ? [] : childrenOf(node).flatMap((child) => [child, ...partsOf(child, depth - 1)]);
}

/** A block, with one of its bindings put where it is used. */
function inlinings({ span: { file, start, end }, bindings }: Extract<Node, { kind: "block" }>): string[] {
  return bindings.flatMap((binding) => {
    if (binding.kind !== "value" || binding.pattern.kind !== "name") return [];
    const value = binding.value.kind === "name" ? textOf(binding.value.span) : `(${textOf(binding.value.span)})`;
    const rest = file.text.slice(binding.span.end, end).replace(bindings.length === 1 ? /^\s*in\b\s*/ : /^\s*/, "");
    return (
      file.text.slice(start, binding.span.start) +
      rest.replace(new RegExp(`(?<![\\w'.])${binding.pattern.name}(?![\\w'])`, "g"), () => value)
    );
  });
}

/** Those that take out most come first. */
export function cutsOf(text: string): Cut[] {
  const { declarations } = parseFile(sourceFile("", text));
  const cuts: Cut[] = [];
  const put = ({ span: { start, end } }: Node, replacement: string) =>
    replacement.length < end - start && cuts.push({ start, end, text: replacement });
  for (const declaration of declarations) {
    put(declaration, "");
    const names: string[] = [];
    walk([declaration], (node) => {
      if (node.kind === "name" && "name" in node) names.unshift(node.name);
      if (node.kind === "block") for (const binding of node.bindings) put(binding, "");
      if (node.kind === "block") for (const inlined of inlinings(node)) put(node, inlined);
      if (node.kind === "structure") for (const inner of node.declarations) put(inner, "");
      if (node.kind === "definition" && node.result)
        cuts.push({
          start: text.slice(0, node.result.span.start).search(/\s*:\s*$/),
          end: node.result.span.end,
          text: "",
        });
      if (node === declaration || node.kind === "name" || node.kind === "value" || node.kind === "definition") return;
      const parts = partsOf(node).map(({ span }) => textOf(span));
      for (const part of new Set([...constants, ...names.slice(0, mostNames), ...parts])) {
        put(node, part);
        if (/\s/.test(part)) put(node, `(${part})`);
      }
    });
  }
  const gain = ({ start, end, text }: Cut) => end - start - text.length;
  return cuts.sort((a, b) => gain(b) - gain(a));
}
