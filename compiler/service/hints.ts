/** The types and sizes that were inferred for names with no annotation, and the edits that write them down. */
import type * as ast from "../syntax/ast.ts";
import { isError } from "../syntax/diagnostics.ts";
import { nodesAround, walk } from "../syntax/nodes.ts";
import { endOf, rangeOf, type SourceRange, type Span } from "../syntax/source.ts";
import { showType } from "../types/show.ts";
import type { Analysis } from "./analysis.ts";
import { headingOf } from "./describe.ts";
import { applyEdits, type Edit } from "./edits.ts";
import { meaningOf } from "./name-index.ts";
import type { Project } from "./project.ts";

export interface Hint {
  /** The hint is shown at its end. */
  readonly range: SourceRange;
  readonly label: string;
}

interface Inferred {
  /** A name in a pattern, or the heading of a definition, for its result. */
  readonly span: Span;
  readonly type: string;
  readonly form: "result" | "pattern" | "parameter";
}

const labelOf = ({ type, form }: Inferred) => `${form === "result" ? " " : ""}: ${type}`;

function inferredIn(analysis: Analysis, start: number, end: number): Inferred[] {
  const found: Inferred[] = [];
  const { text } = analysis.parsed.source;
  function valueAt({ start }: Span) {
    const member = analysis.indexAt(start).binders.get(start)?.member;
    const meaning = member && meaningOf(member);
    return meaning?.kind === "value" ? meaning : undefined;
  }

  function pattern(part: ast.Pattern, form: Inferred["form"] = "pattern"): void {
    if (part.kind === "tuple") for (const element of part.elements) pattern(element);
    if (part.kind === "record") for (const { value } of part.fields) pattern(value);
    if (part.kind === "constructor") for (const value of part.payload) pattern(value, "parameter");
    const value = part.kind === "name" && /^\p{L}/u.test(part.name) && valueAt(part.span);
    if (value) found.push({ span: part.span, type: showType(value.type), form });
  }

  function result({ name, parameters, typeParameters }: ast.Definition): void {
    const value = valueAt(name.span);
    const last = Math.max(...[name, ...typeParameters, ...parameters].map(({ span }) => span.end));
    const closers = /^[\s)\]]*?(?=\s*=)/.exec(text.slice(last, last + 200))?.[0];
    if (!value || closers === undefined) return;
    const span = { ...name.span, end: last + closers.length };
    const type = headingOf(name.name, value, parameters.length).result;
    // A result that could be anything is one that an error has hidden.
    const isGuess = analysis.indexAt(span.start).binders.get(span.start)?.member.kind === "broken";
    if (!isGuess || !/^t[₀-₉]+$/.test(type)) found.push({ span, type, form: "result" });
  }

  walk(
    analysis.parsed.declarations,
    (node) => {
      if (node.kind === "definition" || node.kind === "lambda")
        for (const parameter of node.parameters) pattern(parameter, "parameter");
      if (node.kind === "definition" && !node.result) result(node);
      if ("pattern" in node && (node.kind === "value" || node.kind === "loop")) pattern(node.pattern);
      if (node.kind === "loop" && node.form.kind === "forIn") pattern(node.form.pattern);
      if (node.kind === "match") for (const branch of node.cases) pattern(branch.pattern, "parameter");
    },
    start,
    end,
  );
  return found.filter(({ span, type }) => type !== "_" && span.end >= start && span.start <= end);
}

export function hints(project: Project, path: string, start: number, end: number): Hint[] {
  return inferredIn(project.analyse(path, end), start, end)
    .sort((a, b) => a.span.end - b.span.end)
    .map((inferred) => ({ range: rangeOf(inferred.span), label: labelOf(inferred) }));
}

export interface Action {
  readonly title: string;
  readonly edits: readonly Edit[];
}

/** Writes down the type of the name at an offset, with the parameters that it needs, unless that would be an error. */
export function annotation(project: Project, path: string, offset: number): Action | undefined {
  const analysis = project.analyse(path, offset);
  const [inferred] = inferredIn(analysis, offset, offset).sort((a, b) => b.span.start - a.span.start);
  if (!inferred) return undefined;
  const { span, form } = inferred;
  const type = inferred.type.replace(/\?(?:\[k[₀-₉]+\])+\./g, "").replace(/\[[^\]]*\bk[₀-₉]+[^\]]*\]/g, "[]");
  const insert = (at: Span, text: string) => ({ range: rangeOf(at), text });
  const label = labelOf({ ...inferred, type });
  const edits =
    form === "parameter"
      ? [insert({ ...span, end: span.start }, "("), insert(endOf(span), `${label})`)]
      : [insert(endOf(span), label)];

  const owner = nodesAround(analysis.parsed.declarations, offset).findLast((node) => node.kind === "definition");
  const invented = [...new Set(type.match(/\b[td][₀-₉]+/g))]
    .filter((name) => !owner?.typeParameters.some((parameter) => parameter.name === name))
    .map((name) => (name.startsWith("t") ? ` '${name}` : ` [${name}]`));
  if (owner && invented.length > 0) edits.unshift(insert(endOf(owner.name.span), invented.join("")));

  const errorsIn = ({ checked, parsed }: Analysis) => [...parsed.diagnostics, ...checked.diagnostics].filter(isError);
  const edited = project.suppose(path, applyEdits(project.text(path), edits), offset);
  if (errorsIn(edited).length > errorsIn(project.suppose(path, project.text(path), offset)).length) return undefined;
  return { title: `Add the type \`${type}\``, edits };
}
