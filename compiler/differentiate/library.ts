/** What differentiation needs to know of the program around the function that it transforms. */
import type { Builder } from "../core/builder.ts";
import type { Atom, Definition, Origin, Signature, Variable } from "../core/ir.ts";

/** What `with_vjp` attaches to a function. */
export interface CustomReverse {
  /** From the function's results and then their adjoints, to the adjoints of its first arguments. */
  readonly reverse: Signature;
  /** The positions of the function's arguments that `reverse` takes last. */
  readonly captured: readonly number[];
}

export interface LoopAttribute {
  readonly name: "stripmine" | "bound";
  readonly value: number;
}

export interface Library {
  definition(callee: Signature): Definition;
  isRecursive(callee: Signature): boolean;
  customReverse(callee: Signature): CustomReverse | undefined;
  loopAttribute(loop: Origin): LoopAttribute | undefined;

  /** Adds a function to the program, once for each `callee`, `mode` and `activity`. `build` may call it. */
  derived(
    callee: Signature,
    variant: { readonly mode: "jvp" | "vjp"; readonly activity: readonly boolean[] },
    kinds: Pick<Signature, "parameters" | "results">,
    build: (b: Builder, parameters: Variable[]) => readonly Atom[],
  ): Signature;
}

/** The items whose flags are set. */
export const chosen = <Item>(items: readonly Item[], flags: readonly boolean[]): Item[] =>
  items.filter((_, at) => flags[at]);

/** The inverse of `chosen`. */
export function spread<Item>(items: readonly Item[], flags: readonly boolean[]): (Item | undefined)[] {
  let next = 0;
  return flags.map((flag) => (flag ? items[next++] : undefined));
}
