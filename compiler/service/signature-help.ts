/** The function whose arguments are being typed. */
import { nodesAround } from "../syntax/nodes.ts";
import { documentationOf, headingOf, type Heading } from "./describe.ts";
import { meaningOf } from "./name-index.ts";
import type { Project } from "./project.ts";

export interface SignatureHelp extends Heading {
  /** The position of the parameter at the cursor. */
  readonly active: number;
  readonly documentation?: string;
}

export function signatureHelp(project: Project, path: string, offset: number): SignatureHelp | undefined {
  const isAfterGap = /[\s(]/.test(project.text(path)[offset - 1] ?? "");
  const analysis = isAfterGap ? project.probe(path, offset) : project.analyse(path, offset);
  for (const node of nodesAround(analysis.parsed.declarations, offset)) {
    // Inside these, the call around them is no longer what one is thinking of.
    if (node.kind === "block" || (node.kind === "lambda" && offset >= node.body.span.start)) return undefined;
    if (!("function" in node) || node.function.kind !== "name" || offset <= node.function.span.end) continue;
    const { name, span } = node.function.path.at(-1)!;
    const member = analysis.indexAt(offset).uses.get(span.start)?.member;
    const value = member && meaningOf(member);
    if (value?.kind !== "value") continue;
    const heading = headingOf(name, value, Infinity);
    const active = node.arguments.filter(({ span }) => span.end < offset).length;
    if (active < heading.parameters.length) return { ...heading, active, documentation: documentationOf(value) };
  }
  return undefined;
}
