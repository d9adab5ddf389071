/** Paths as the rows of a tree. */

export interface Row {
  readonly path: string;
  readonly name: string;
  readonly depth: number;
  readonly isFolder: boolean;
}

const { compare } = new Intl.Collator("en", { numeric: true });

/** Folders come first, and their contents follow if they are open. */
export function treeRows(
  folder: string,
  files: readonly string[],
  isOpen: (folder: string) => boolean,
  depth = 0,
): Row[] {
  const prefix = folder.endsWith("/") ? folder : `${folder}/`;
  const byName = Map.groupBy(files, (file) => file.slice(prefix.length).split("/", 1)[0]);
  return [...byName]
    .map(([name, inner]) => ({
      row: { path: prefix + name, name, depth, isFolder: inner[0] !== prefix + name },
      inner,
    }))
    .sort(({ row: a }, { row: b }) => Number(b.isFolder) - Number(a.isFolder) || compare(a.name, b.name))
    .flatMap(({ row, inner }) => [
      row,
      ...(row.isFolder && isOpen(row.path) ? treeRows(row.path, inner, isOpen, depth + 1) : []),
    ]);
}
