/** What a file offers to those who import it, as its documentation lists it. */
import type { CheckedFile } from "../check.ts";
import { importedPath } from "../imports.ts";
import { headingOf, showHeading } from "../service/describe.ts";
import type * as ast from "../syntax/ast.ts";
import { docCommentAt } from "../syntax/doc-comments.ts";
import type { Span } from "../syntax/source.ts";
import { valueOf } from "../types/scope.ts";
import type { Definition } from "../types/tree.ts";

export type Namespace = "term" | "type" | "mtype";

/** A place where names are looked up: a file, a module or a module type. */
export interface Body {
  readonly items: readonly Item[];
  /** Names of modules and module types, and paths of files, whose members count as its own. */
  readonly includes: readonly Included[];
}

export type Included = { readonly name: string; readonly namespace: Namespace } | { readonly file: string };

export interface Item extends Body {
  readonly kind: "value" | "type" | "module" | "module type" | "open";
  /** Empty for `open` and `include`. */
  readonly name: string;
  /** In Futhark's notation, with `{…}` for the members. */
  readonly heading: string;
  readonly comment: string;
}

export interface FileDocumentation extends Body {
  readonly path: string;
  readonly abstract: string;
  /** What it imports without passing it on. */
  readonly imports: readonly string[];
}

export const namespaceOf = ({ kind }: Item): Namespace =>
  kind === "type" ? kind : kind === "module type" ? "mtype" : "term";

type Part = Body & { readonly text: string };

const leaf = { items: [], includes: [] };

const written = ({ file, start, end }: Span) =>
  file.text
    .slice(start, end)
    .replace(/(?<!\S)--.*/g, "")
    .replace(/\s+/g, " ")
    .trim();

const named = (node: ast.Name, namespace: Namespace): Part => ({
  text: written(node.span),
  items: [],
  includes: [{ name: node.path.map(({ name }) => name).join("."), namespace }],
});

function signaturePart(signature: ast.Signature): Part {
  switch (signature.kind) {
    case "name":
      return named(signature, "mtype");
    case "specifications":
      return { text: "{…}", ...bodyOf(signature.specifications.map(specificationItem)) };
    case "with": {
      const inner = signaturePart(signature.signature);
      const refinement = written({ ...signature.span, start: signature.path[0].span.start });
      return { ...inner, text: `${inner.text} with ${refinement}` };
    }
    case "functor": {
      const [result, parameter] = [signaturePart(signature.result), written(signature.parameter.span)];
      return { ...result, text: `(${signature.name ? `${signature.name.name}: ` : ""}${parameter}) -> ${result.text}` };
    }
  }
}

const bodyOf = (items: readonly Item[]): Body => ({
  items,
  includes: items.flatMap(({ kind, includes }) => (kind === "open" ? includes : [])),
});

function item(kind: Item["kind"], name: string, heading: string, span: Span, { items, includes }: Body = leaf): Item {
  return { kind, name, heading, comment: docCommentAt(span) ?? "", items, includes };
}

function specificationItem(specification: ast.Specification): Item {
  const { span } = specification;
  if (specification.kind === "type" || specification.kind === "value") {
    return item(specification.kind, specification.name.name, written(span), span);
  }
  const part = signaturePart(specification.signature);
  if (specification.kind === "include") return item("open", "", `include ${part.text}`, span, part);
  return item("module", specification.name.name, `module ${specification.name.name} : ${part.text}`, span, part);
}

class FileReader {
  readonly #path: string;
  readonly #checked: ReadonlyMap<number, Definition>;

  constructor({ source, definitions }: CheckedFile) {
    this.#path = source.path;
    this.#checked = new Map(definitions.map((definition) => [definition.variable.span.start, definition]));
  }

  body = (declarations: readonly ast.Declaration[]): Body =>
    bodyOf(declarations.flatMap((each) => this.#item(each) ?? []));

  #item(declaration: ast.Declaration, span = declaration.span): Item | undefined {
    switch (declaration.kind) {
      case "attribute":
        return this.#item(declaration.declaration, span);
      case "definition":
        return item("value", declaration.name.name, this.#heading(declaration), span);
      case "type":
        return item("type", declaration.name.name, written(declaration.span), span);
      case "module": {
        const [{ name }, part] = [declaration.name, this.#module(declaration.module)];
        return item("module", name, `module ${name} ${part.text}`, span, part);
      }
      case "moduleType": {
        const [{ name }, part] = [declaration.name, signaturePart(declaration.signature)];
        return item("module type", name, `module type ${name} = ${part.text}`, span, part);
      }
      case "open": {
        const part = this.#module(declaration.module);
        return item("open", "", `open ${part.text.replace(/^= /, "")}`, span, part);
      }
      case "local": {
        // What is exported may be described by a local module type.
        const inner = this.#item(declaration.declaration, span);
        return inner?.kind === "module type" ? { ...inner, heading: `local ${inner.heading}` } : undefined;
      }
      case "import":
      case "invalid":
        return undefined;
    }
  }

  /** The prelude is checked only as far as it is used, but it has its types written out. */
  #heading({ keyword, name, span, body, result }: ast.Definition): string {
    const checked = this.#checked.get(name.span.start);
    if (!checked) return written({ ...span, end: result?.span.end ?? body.span.start }).replace(/ =[ (]*$/, "");
    const heading = headingOf(name.name, valueOf(checked.variable, checked));
    return `${keyword === "entry" ? keyword : "def"} ${showHeading(heading)}`;
  }

  /** Its text is what follows the module's name. A module type hides the implementation. */
  #module(module: ast.Module): Part {
    switch (module.kind) {
      case "name":
        return { ...named(module, "term"), text: `= ${written(module.span)}` };
      case "import":
        return {
          text: `= ${written(module.span)}`,
          items: [],
          includes: [{ file: importedPath(this.#path, module.path) }],
        };
      case "structure":
        return { text: "= {…}", ...this.body(module.declarations) };
      case "ascription": {
        const part = signaturePart(module.signature);
        return { ...part, text: `: ${part.text}` };
      }
      case "functor": {
        const body = this.#module(module.body);
        return { ...body, text: `(${module.name.name}: ${written(module.parameter.span)}) ${body.text}` };
      }
      case "apply": {
        const [functor, argument] = [this.#module(module.functor), module.argument];
        return { ...functor, text: `${functor.text} ${argument.kind === "name" ? written(argument.span) : "(…)"}` };
      }
    }
  }
}

/** The first documentation comment, unless it stands directly above a declaration, which it then describes. */
function abstractOf(text: string): string {
  const [, comment, gap] =
    /^(?:\s|--(?! \|).*(?!.))*(-- \|.*(?:\n[ \t]*--(?! \|).*)*)(\s*(?:--|$)|[ \t]*\n\s*\n)?/.exec(text) ?? [];
  const words = comment?.replace(/^[ \t]*--(?: \|)? ?/gm, "").trim() ?? "";
  return gap !== undefined || words === "ignore" ? words : "";
}

export function documentFile(file: CheckedFile): FileDocumentation {
  const { path, text } = file.source;
  const { declarations, imports } = file.parsed;
  const body = new FileReader(file).body(declarations);
  return {
    path,
    abstract: abstractOf(text.replace(/\r\n?/g, "\n")),
    imports: imports.map(({ path: name }) => importedPath(path, name)),
    ...body,
  };
}
