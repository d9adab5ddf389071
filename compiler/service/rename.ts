/** Renaming across files. It is tried first, and refused if any name would then mean something else. */
import { isError } from "../syntax/diagnostics.ts";
import { tokenize } from "../syntax/lexer.ts";
import { offsetAt, rangeOf, type SourceFile, type SourceRange } from "../syntax/source.ts";
import type { Analysis } from "./analysis.ts";
import { applyEdits, type Edit } from "./edits.ts";
import type { Project } from "./project.ts";
import { findSymbol, type FoundSymbol, type Reference } from "./references.ts";

export interface Refusal {
  readonly refusal: string;
}

const isInstalledPackage = (path: string) => /\/lib\/[^/]+\.[^/]+\/[^/]+\/[^/]+\//.test(path);

function renameable(project: Project, path: string, offset: number): Refusal | FoundSymbol {
  const symbol = findSymbol(project, path, offset);
  if (!symbol) return { refusal: "Only a name that the program defines can be renamed, and not a field." };
  if (symbol.sites.some(({ file }) => file.isPrelude)) return { refusal: `\`${symbol.name}\` belongs to the prelude.` };
  if (!isInstalledPackage(path) && symbol.sites.some(({ file }) => isInstalledPackage(file.path)))
    return { refusal: `\`${symbol.name}\` belongs to a package under lib/.` };
  return symbol;
}

export function prepareRename(
  project: Project,
  path: string,
  offset: number,
): Refusal | Pick<FoundSymbol, "name" | "range"> {
  const symbol = renameable(project, path, offset);
  return "refusal" in symbol ? symbol : { name: symbol.name, range: symbol.range };
}

export function rename(project: Project, path: string, offset: number, name: string): Refusal | { edits: Edit[] } {
  const symbol = renameable(project, path, offset);
  if ("refusal" in symbol) return symbol;
  const [[token, end], [old]] = [tokenize(name), tokenize(symbol.name)];
  if (token.kind !== old.kind || token.text !== name || end.kind !== "end")
    return { refusal: `\`${name}\` is not ${old.kind === "name" ? "a name" : "an operator"}.` };
  if (old.kind === "operator" && name.slice(0, 2) !== symbol.name.slice(0, 2))
    return { refusal: "An operator must keep its first two characters, which decide how tightly it binds." };

  const editOf = ({ range, isPun }: Reference) => ({ range, text: isPun ? `${symbol.name} = ${name}` : name });
  const byFile = Map.groupBy(symbol.references.map(editOf), ({ range }) => range.file);
  const texts = new Map([...byFile].map(([file, edits]) => [file, applyEdits(project.text(file), edits)]));
  // A file that is not edited may still have the new name, which it could then get from an import.
  const bystanders = project.host
    .filesAround(path)
    .filter((file) => !symbol.isLocal && project.text(file).includes(name));
  const before = [...new Set([...byFile.keys(), ...bystanders])].map((file) => project.analyse(file));
  const renamed = project.with(texts);
  if (before.some((analysis) => !meansTheSame(analysis, renamed.analyse(analysis.parsed.source.path))))
    return { refusal: `\`${name}\` would clash with another name, or change what one means.` };

  const entries = before
    .filter(({ checked }) => checked.entries.some(({ variable }) => symbol.sites.includes(variable.span)))
    .flatMap(({ parsed }) => testedAs(parsed.source, symbol.name).map((range) => ({ range, text: name })));
  return { edits: [...[...byFile.values()].flat(), ...entries] };
}

/** Whether no error is new, and each use has the same binder. Names are told apart by their order in the text. */
function meansTheSame(before: Analysis, after: Analysis): boolean {
  const [was, is] = [before, after].map(({ parsed, checked, indices }) => {
    const starts = indices.flatMap(({ binders }) => [...binders.keys()]).sort((a, b) => a - b);
    const order = new Map(starts.map((start, position) => [start, position]));
    const uses = indices.flatMap(({ uses }) => [...uses].sort(([a], [b]) => a - b));
    const binders = uses.map(([, { member }]) => {
      const site = member.site && rangeOf(member.site);
      const isOwn = site?.file === parsed.source.path;
      return isOwn ? order.get(offsetAt(parsed.source, site.line, site.column)) : `${site?.file}:${site?.line}`;
    });
    return { binders: binders.join(), errors: checked.diagnostics.filter(isError).length };
  });
  return was.binders === is.binders && is.errors <= was.errors;
}

/** Where test blocks name an entry point. */
function testedAs(file: SourceFile, name: string): SourceRange[] {
  return [...file.text.matchAll(/(?<=^--\s*(?:entry|property):).*/gm)].flatMap((line) =>
    [...line[0].matchAll(/\S+/g)]
      .filter(([word]) => word === name)
      .map(({ index }) => rangeOf({ file, start: line.index + index, end: line.index + index + name.length })),
  );
}
