/** Places the nodes of a flow graph, from left to right. */
import { graphlib, layout } from "@dagrejs/dagre";
import type { Flow } from "../../compiler/core/graph.ts";

/** Laying out more would stall the window. */
const mostNodes = 250;
const mostLines = 5;

export function layOut({ nodes, edges }: Flow) {
  const operations = nodes.filter(({ sources }) => sources.length > 0).length;
  if (nodes.length > mostNodes) return { operations, isTooLarge: true, width: 0, height: 0, boxes: [], edges: [] };
  const graph = new graphlib.Graph().setGraph({
    rankdir: "LR",
    nodesep: 12,
    ranksep: 28,
    edgesep: 6,
    marginx: 12,
    marginy: 10,
  });
  const boxes = nodes.flatMap((node, position) => {
    if (node.parent === undefined) return [];
    const numbers = [...new Set(node.sources.map(({ line }) => line))].sort((a, b) => a - b);
    const listed = [...numbers.slice(0, mostLines), ...(numbers.length > mostLines ? ["…"] : [])].join(", ");
    const lines = listed && `${numbers.length > 1 ? "lines" : "line"} ${listed}`;
    const box = {
      node,
      lines,
      x: 0,
      y: 0,
      width: 20 + 6 * Math.max(node.label.length, lines.length),
      height: lines ? 36 : 26,
    };
    graph.setNode(String(position), box);
    return box;
  });
  // An operation leads to those in its body, even where no array passes between them.
  const nesting = nodes.flatMap(({ parent }, to) =>
    parent === undefined || nodes[parent].parent === undefined
      ? []
      : { from: parent, to, label: "holds", isYield: true },
  );
  const drawn = [...nesting, ...edges.filter(({ isYield }) => !isYield)].map((edge) => {
    const line = { ...edge, points: [] as { x: number; y: number }[] };
    graph.setEdge(String(edge.from), String(edge.to), line);
    return line;
  });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  return {
    ...{ operations, isTooLarge: false, width, height },
    boxes: boxes.map((box) => ({ ...box, x: box.x - box.width / 2, y: box.y - box.height / 2 })),
    edges: drawn.map((edge) => ({ ...edge, points: edge.points.map(({ x, y }) => `${x},${y}`).join(" ") })),
  };
}
