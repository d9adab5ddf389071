/** Finds what a name in a comment or a heading stands for, and where its documentation is. */
import { posix } from "node:path";
import { importedPath } from "../imports.ts";
import { memoised } from "../types/types.ts";
import { type Body, type FileDocumentation, type Included, type Item, type Namespace, namespaceOf } from "./items.ts";

/** A file, and the modules within it that lead to a place. */
export interface Place {
  readonly file: FileDocumentation;
  readonly within: readonly Item[];
}

export const anchorOf = ({ within }: Place): string =>
  `${namespaceOf(within.at(-1)!)}:${within.flatMap(({ name }) => name || []).join(".")}`;

const bodyAt = ({ file, within }: Place): Body => within.at(-1) ?? file;

export class Links {
  readonly #ownItems = memoised((body: Body) => {
    const items = body.items.flatMap((item) => (item.kind === "open" ? item.items : [item]));
    return new Map(items.map((item) => [`${namespaceOf(item)} ${item.name}`, item]));
  });
  readonly #files: ReadonlyMap<string, FileDocumentation>;
  /** A module may include another of its own name, which must not be mistaken for itself. */
  readonly #searching = new Set<Body>();

  constructor(files: readonly FileDocumentation[]) {
    this.#files = new Map(files.map((file) => [posix.normalize(file.path), file]));
  }

  /** `imported` confines the search to the file that an `import` of it would give. */
  find(from: Place, dotted: string, namespace: Namespace, imported?: string): Place | undefined {
    const [first, ...rest] = dotted.match(/[^.]+/g) ?? [dotted];
    const { file, within } = from;
    const enclosing = [
      ...within.map((_, depth) => ({ file, within: within.slice(0, within.length - depth) })),
      { file, within: [] },
    ];
    const scopes = imported
      ? this.#top(importedPath(file.path, imported))
      : [...enclosing, ...[...file.imports.toReversed(), "/prelude/prelude.fut"].flatMap((path) => this.#top(path))];
    let found: Place | undefined;
    for (const scope of scopes) found ??= this.#member(scope, first, rest.length > 0 ? "term" : namespace);
    for (const [at, name] of rest.entries())
      found &&= this.#member(found, name, at < rest.length - 1 ? "term" : namespace);
    return found;
  }

  /** A comment may also name what lies deeper in its file, or at the top of another file in its folder. */
  findAnywhere(from: Place, dotted: string, namespace: Namespace): Place | undefined {
    const places: Place[] = [from, { file: from.file, within: [] }];
    for (const place of places) {
      const found = this.find(place, dotted, namespace);
      if (found) return found;
      const inner = place === from ? [] : bodyAt(place).items.filter(({ items }) => items.length > 0);
      places.push(...inner.map((item) => ({ file: from.file, within: [...place.within, item] })));
    }
    const nearby = [...this.#files.values()].filter(
      ({ path }) => posix.dirname(path) === posix.dirname(from.file.path),
    );
    return nearby.map((file) => this.#member({ file, within: [] }, dotted, namespace)).find(Boolean);
  }

  #top(path: string): Place[] {
    const file = this.#files.get(path);
    return file ? [{ file, within: [] }] : [];
  }

  #member(place: Place, name: string, namespace: Namespace): Place | undefined {
    const body = bodyAt(place);
    const own = this.#ownItems(body).get(`${namespace} ${name}`);
    if (own) return { file: place.file, within: [...place.within, own] };
    if (this.#searching.has(body)) return undefined;
    this.#searching.add(body);
    let found: Place | undefined;
    for (const included of body.includes.toReversed()) {
      const other = found ? undefined : this.#resolve(place, included);
      if (other) found = this.#member(other, name, namespace);
    }
    this.#searching.delete(body);
    return found;
  }

  #resolve({ file, within }: Place, included: Included): Place | undefined {
    if ("file" in included) return this.#top(included.file).at(0);
    return this.find({ file, within: within.slice(0, -1) }, included.name, included.namespace);
  }
}
