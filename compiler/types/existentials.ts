/** Putting sizes out of sight when the names in them go out of scope, and bringing them back as new names. */
import { childrenOf } from "./children.ts";
import {
  bareSize,
  dimensionsOf,
  mapChildren,
  renameSizes,
  rewriter,
  sameSize,
  visitor,
  type Rewriter,
} from "./traversal.ts";
import type { Size, Type, Variable } from "./tree.ts";
import { exists, resolve, sizeOf, variableOf } from "./types.ts";

/** Removes each `exists` from the type of a value, in favour of new variables. Those inside function types stay. */
export function open(type: Type, make: (hidden: Variable) => Variable): Type {
  const resolved = resolve(type);
  switch (resolved.kind) {
    case "exists":
      return open(renameSizes(resolved.type, resolved.sizes, resolved.sizes.map(make)), make);
    case "record":
    case "sum":
      return mapChildren(
        resolved,
        (part) => open(part, make),
        (size) => size,
      );
    default: {
      const variable = variableOf(resolved);
      if (variable) variable.mayHideSizes = false;
      return resolved;
    }
  }
}

export interface Hidden {
  /** Each can be read from a value of `type`. */
  readonly sizes: readonly Variable[];
  readonly type: Type;
  /** An escaping variable that `type` still has, because no value shows it. */
  readonly stuck: Variable | undefined;
}

/**
 * Rewrites a type so that it does without some variables. Each dimension that mentions one becomes a new variable,
 * the smallest first, so that `([m + 1]t, [m + 1 + 1]t)` becomes `([k]t, [k + 1]t)`.
 */
export function hide(type: Type, escapes: (variable: Variable) => boolean, make: (size: Size) => Variable): Hidden {
  const sizes: Variable[] = [];
  const isStuck = (variable: Variable) => escapes(variable) && !sizes.includes(variable);
  function findStuck(walk: (scan: Rewriter) => unknown): Variable | undefined {
    let found: Variable | undefined;
    walk(visitor((variable) => (found ??= isStuck(variable) ? variable : undefined)));
    return found;
  }
  if (!findStuck((scan) => scan.type(type))) return { sizes, type, stuck: undefined };

  const replaced: Size[] = [];
  const replacer = () =>
    rewriter({
      size(size) {
        const position = replaced.findIndex((other) => sameSize(size, other));
        return position < 0 ? undefined : sizeOf(sizes[position]);
      },
    });
  for (const size of dimensionsOf(type).sort((a, b) => weight(a) - weight(b))) {
    if (!findStuck((scan) => scan.size(replacer().size(size)))) continue;
    replaced.push(size);
    sizes.push(make(size));
  }
  const hidden = rewriter({
    type(part) {
      if (part.kind !== "function") return undefined;
      const result = hide(part.result, isStuck, make);
      return { ...part, result: exists(result.sizes, result.type) };
    },
  }).type(replacer().type(type));
  return { sizes, type: hidden, stuck: findStuck((scan) => scan.type(hidden)) };
}

const weight = (size: Size): number => childrenOf(bareSize(size)).reduce((sum, child) => sum + weight(child), 1);
