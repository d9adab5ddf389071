/** What the name under the pointer is. */
import { rangeOf, type SourceRange } from "../syntax/source.ts";
import { showType } from "../types/show.ts";
import { resolve } from "../types/types.ts";
import { declarationOf, documentationOf } from "./describe.ts";
import type { Project } from "./project.ts";

export interface Hover {
  readonly range: SourceRange;
  readonly declaration: string;
  /** The type that a polymorphic name has at this use. */
  readonly instance?: string;
  readonly documentation?: string;
}

export function hover(project: Project, path: string, offset: number): Hover | undefined {
  const analysis = project.analyse(path, offset);
  const field = analysis.at(offset, ({ fields }) => fields.values());
  const record = field && resolve(field.record);
  const type = field && record?.kind === "record" && record.fields.get(field.name);
  if (type) return { range: rangeOf(field.span), declaration: `${field.name}: ${showType(type)}` };

  const found = analysis.occurrenceAt(offset);
  if (!found) return undefined;
  const instance = analysis.indexAt(offset).instances.get(found.span.end);
  return {
    range: rangeOf(found.span),
    declaration: declarationOf(found.name, found.member),
    instance: instance && showType(instance),
    documentation: documentationOf(found.member),
  };
}
