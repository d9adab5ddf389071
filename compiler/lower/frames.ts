/** What the local names of the source stand for at one point of the evaluation. */
import type { Origin } from "../core/ir.ts";
import type { ModuleInstance } from "../types/instances.ts";
import type { Size, TypeName, Variable } from "../types/tree.ts";
import type { Closure } from "./functions.ts";
import type { Dimension, Layout } from "./layouts.ts";
import type { Value } from "./values.ts";

/** A size that is evaluated only if it is used, and a local function that is yet to be instantiated, are no values. */
export type Bound = Value | Dimension | Closure;

/**
 * Each function body, loop body and branch has a frame of its own, so whatever a frame binds is in scope in the IR.
 * Within a frame nothing is bound twice, so a closure can share it.
 */
export class Frame {
  readonly instance: ModuleInstance;
  /** The function that holds the code. */
  readonly definition: string;
  readonly caller: Origin | undefined;
  /** Whether this is the inside of an existential type, whose sizes it leaves unbound. */
  hidesSizes = false;
  private readonly parent: Frame | undefined;
  private readonly values = new Map<Variable | Size, Bound>();
  private types: Map<TypeName, Layout> | undefined;

  constructor(instance: ModuleInstance, definition: string, caller?: Origin, parent?: Frame) {
    this.instance = instance;
    this.definition = definition;
    this.caller = caller;
    this.parent = parent;
  }

  child(): Frame {
    return new Frame(this.instance, this.definition, this.caller, this);
  }

  /** A size expression can be bound too, so that it need not be computed again. */
  bind(name: Variable | Size, bound: Bound): void {
    this.values.set(name, bound);
  }

  binds(name: Variable): boolean {
    return this.values.has(name);
  }

  lookUp(name: Variable | Size): Bound | undefined {
    return this.values.get(name) ?? this.parent?.lookUp(name);
  }

  bindType(name: TypeName, layout: Layout): void {
    (this.types ??= new Map()).set(name, layout);
  }

  lookUpType(name: TypeName): Layout {
    const layout = this.types?.get(name) ?? this.parent?.lookUpType(name);
    if (!layout) throw new Error(`the type ${name.name} is not bound`);
    return layout;
  }
}
