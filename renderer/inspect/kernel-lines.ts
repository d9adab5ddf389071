/** Finds kernels in generated code. */

/** Counted from 1, and both included. */
export interface Lines {
  readonly first: number;
  readonly last: number;
}

/**
 * The lines that define each named kernel, or else the first line that mentions it, as host code does to launch it.
 * In C and in PTX alike, a definition starts in the first column with its name and ends with a `}` there.
 */
export function findKernels(code: string, names: readonly string[]): Map<string, Lines> {
  const wanted = new Set(names);
  const mentions = new Map<string, Lines>();
  const definitions = new Map<string, Lines>();
  let open: { readonly name: string; readonly first: number } | undefined;
  for (const [position, line] of code.split("\n").entries()) {
    const number = position + 1;
    if (open && line.startsWith("}")) {
      definitions.set(open.name, { first: open.first, last: number });
      open = undefined;
    }
    const name = line.match(/\w+/g)?.find((word) => wanted.has(word));
    if (name === undefined) continue;
    if (!mentions.has(name)) mentions.set(name, { first: number, last: number });
    if (/^[\w.]/.test(line) && line.includes(`${name}(`) && !line.endsWith(";")) open = { name, first: number };
  }
  return new Map([...mentions, ...definitions]);
}
