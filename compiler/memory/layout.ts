/** How an array's elements lie in memory, as far as its definition tells. */
import { previousVersion } from "../core/aliases.ts";
import type { Definitions } from "../core/definitions.ts";
import { type Atom, isConstant, sameAtom } from "../core/ir.ts";

/**
 * `dense`: row-major without gaps, as functions and the host's loops and branches pass arrays on.
 * `regular`: row-major with the same gap after every element, which is enough to be reshaped.
 */
export type Layout = "dense" | "regular";

/** `initialOf` gives the initial value of a loop parameter that is not dense by construction. */
export function hasLayout(
  definitions: Definitions,
  array: Atom,
  layout: Layout,
  initialOf: (parameter: Atom) => Atom | undefined,
): boolean {
  if (array.shape.length <= (layout === "regular" ? 1 : 0)) return true;
  const holdsFor = (other: Atom | undefined) => !other || hasLayout(definitions, other, layout, initialOf);
  const operation = definitions.operation(array);
  switch (operation?.kind) {
    case undefined:
      return holdsFor(initialOf(array));
    case "permute":
      return false;
    case "reshape":
      return (layout === "regular" && array.shape.length !== operation.array.shape.length) || holdsFor(operation.array);
    case "slice": {
      const { selection, array: whole } = operation;
      const first = selection.findIndex((part) => part.kind === "range");
      const end = layout === "dense" ? selection.length : first + array.shape.length;
      const isKept = selection.slice(first, end).every((part, at) => {
        if (part.kind !== "range" || !isConstant(part.stride, 1n)) return false;
        return at === 0 || sameAtom(part.count, whole.shape[first + at]);
      });
      return isKept && holdsFor(whole);
    }
    default:
      return holdsFor(previousVersion(definitions, array));
  }
}
