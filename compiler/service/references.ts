/** Where a name is defined, and everywhere that it occurs. */
import { posix } from "node:path";
import { nodesAround } from "../syntax/nodes.ts";
import { lineText, rangeOf, type SourceRange, type Span } from "../syntax/source.ts";
import type { Analysis } from "./analysis.ts";
import { inTextOrder } from "./edits.ts";
import { kindOf } from "./describe.ts";
import { meaningOf, type NameIndex, type Occurrence } from "./name-index.ts";
import type { Project } from "./project.ts";

export interface Reference {
  readonly range: SourceRange;
  readonly isDefinition: boolean;
  /** Whether it also names a field, as in `{x}`. */
  readonly isPun: boolean;
  /** The line that holds it. */
  readonly excerpt: string;
}

export function definition(project: Project, path: string, offset: number): SourceRange | undefined {
  const analysis = project.analyse(path, offset);
  const imported = analysis.parsed.imports.find(({ span }) => span.start <= offset && offset <= span.end);
  if (imported) {
    const file = posix.resolve(posix.dirname(path), `${imported.path}.fut`);
    return project.host.read(file) === undefined ? undefined : { file, line: 1, column: 1, endLine: 1, endColumn: 1 };
  }
  const member = analysis.occurrenceAt(offset)?.member;
  const meaning = member && meaningOf(member);
  const site = meaning?.kind === "value" ? meaning.variable.span : member?.site;
  return site && rangeOf(site);
}

export const isPun = ({ parsed }: Analysis, start: number): boolean =>
  nodesAround(parsed.declarations, start).some(
    (node) => node.kind === "record" && node.fields.some(({ field }) => field.span.start === start),
  );

const keyOf = ({ file, start }: Span) => `${file.path}:${start}`;

/** The places that introduce the name, and with them every place that must be spelt the same. */
function sitesLinkedTo(site: Span, name: string, indices: readonly NameIndex[]): Map<string, Span> {
  const links = indices.flatMap(({ links, binders, uses }) => [
    ...links,
    // In `let xs[i] = x` and `loop x while`, one word both uses a name and binds it anew.
    ...[...binders.values()].flatMap((binder) => {
      const used = binder.name === name && uses.get(binder.span.start)?.member.site;
      return used ? [[used, binder.span] as const] : [];
    }),
  ]);
  const sites = new Map([[keyOf(site), site]]);
  for (let known = 0; known < sites.size;) {
    known = sites.size;
    for (const link of links) {
      if (link.some((end) => sites.has(keyOf(end)))) for (const end of link) sites.set(keyOf(end), end);
    }
  }
  return sites;
}

/** A file can matter without mentioning the name, by fitting a module to a module type. */
function filesFor(project: Project, path: string, { name, member }: Occurrence): string[] {
  if (kindOf(member) === "variable") return [path];
  const mayMatter = (text: string) => text.includes(name) || /\b(?:module|open)\b/.test(text);
  const home = member.site && !member.site.file.isPrelude ? [member.site.file.path] : [];
  const others = project.host.filesAround(path).filter((other) => mayMatter(project.text(other)));
  return [...new Set([path, ...home, ...others])];
}

export interface FoundSymbol {
  readonly name: string;
  /** Of the occurrence that was asked about. */
  readonly range: SourceRange;
  readonly isLocal: boolean;
  /** They may lie in files that were not searched, such as the prelude's. */
  readonly sites: readonly Span[];
  readonly references: Reference[];
}

export function findSymbol(
  project: Project,
  path: string,
  offset: number,
  within?: readonly string[],
): FoundSymbol | undefined {
  const origin = project.analyse(path, offset).occurrenceAt(offset);
  if (!origin?.member.site) return undefined;
  const { name } = origin;
  const analyses = (within ?? filesFor(project, path, origin)).map((file) => project.analyse(file));
  const indices = analyses.flatMap((analysis) => analysis.indices);
  const sites = sitesLinkedTo(origin.member.site, name, indices);
  const references = analyses.flatMap((analysis) =>
    analysis.indices.flatMap(({ binders, uses }) =>
      [...new Map([...uses, ...binders]).values()]
        .filter((found) => found.name === name && found.member.site && sites.has(keyOf(found.member.site)))
        .map(({ span }) => referenceAt(analysis, span, binders.has(span.start))),
    ),
  );
  references.sort((a, b) => inTextOrder(a.range, b.range));
  return {
    name,
    isLocal: kindOf(origin.member) === "variable",
    range: rangeOf(origin.span),
    sites: [...sites.values()],
    references,
  };
}

function referenceAt(analysis: Analysis, span: Span, isDefinition: boolean): Reference {
  const range = rangeOf(span);
  const excerpt = lineText(analysis.parsed.source, range.line);
  return { range, isDefinition, isPun: isPun(analysis, span.start), excerpt };
}

export const references = (project: Project, path: string, offset: number): Reference[] =>
  findSymbol(project, path, offset)?.references ?? [];

/** The references in the same file. */
export const highlights = (project: Project, path: string, offset: number): Reference[] =>
  findSymbol(project, path, offset, [path])?.references ?? [];
