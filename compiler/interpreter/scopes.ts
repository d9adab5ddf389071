/**
 * Where names live. A scope is the static side: it gives each local name a slot. A frame is the dynamic side: one call
 * of a routine, with the values in those slots.
 */
import type { Span } from "../syntax/source.ts";
import type { ModuleInstance } from "../types/instances.ts";
import type { Definition, Size, Type, TypeDefinition, TypeName, Variable } from "../types/tree.ts";
import type { Differentiation, Value } from "./values.ts";

/** An expression, ready to run. */
export type Code = (frame: Frame) => Value;

/** A definition, ready to be given what one use of its name supplies. */
export type Instantiate = (home: Frame | undefined, instantiation: Instantiation | undefined) => Value;

/** A place in the source, with the names that are bound there. */
export interface Site {
  readonly span: Span;
  readonly scope: Scope;
}

export interface Environment {
  readonly scope: Scope;
  readonly frame: Frame;
}

/** The arguments for a definition's type and size parameters. They are looked into only when they are needed. */
export interface Instantiation extends Environment {
  readonly typeArguments: readonly Type[];
  readonly sizeArguments: readonly Size[];
}

/** What the routines of one interpreter share. */
export interface Machine {
  /** The innermost call. A failure leaves it as it was. */
  top: Frame | undefined;
  differentiation: Differentiation | undefined;
  readonly definitions: Map<ModuleInstance, Map<Definition, Instantiate>>;
  readonly typeScopes: Map<ModuleInstance, Map<TypeDefinition, Scope>>;
  trace(line: string): void;
  pause(): void;
  /** Present while debugging. It is told before each step. */
  readonly step: ((span: Span) => void) | undefined;
}

/** Frames are shared by a loop's iterations, which is safe because no function outlives the one that made it. */
export class Frame {
  readonly slots: Value[];
  /** The frame of the enclosing routine. */
  readonly parent: Frame | undefined;
  readonly instantiation: Instantiation | undefined;
  caller: Frame | undefined = undefined;
  /** The latest call, or operation that can fail, that this frame has begun. */
  site: Site | undefined = undefined;

  constructor(size: number, parent?: Frame, instantiation?: Instantiation) {
    this.slots = new Array<Value>(size);
    this.parent = parent;
    this.instantiation = instantiation;
  }

  /** A frame that stands for one not yet made has no parents, and gives itself. */
  up(steps: number): Frame {
    return steps === 0 || !this.parent ? this : this.parent.up(steps - 1);
  }
}

/** The body of a definition or lambda. */
export interface Routine {
  readonly machine: Machine;
  readonly instance: ModuleInstance;
  /** The definition that it is, or is in. */
  readonly name: string;
  readonly depth: number;
  slotCount: number;
}

/** A compound size is bound when a value shows what it came to: what it mentions may be costly, or consumed later. */
export type Key = Variable | TypeName | Size;

type Meaning =
  | { readonly kind: "slot"; readonly slot: number; readonly type: Type }
  /** A type parameter, or a size parameter that no argument shows. The latter is kept in the slot once it is known. */
  | { readonly kind: "parameter"; readonly slot: number; readonly position: number }
  | { readonly kind: "function"; readonly instantiate: Instantiate };

export type Binding = Meaning & { readonly depth: number; readonly order: number };

export class Scope {
  readonly routine: Routine;
  /** The code for sizes that have been evaluated here. */
  sizes: Map<Size, Code> | undefined;
  readonly #parent: Scope | undefined;
  /** How many of the parent's bindings had been made when this began. Code may be compiled long after that. */
  readonly #inherited: number;
  #bindings: Map<Key, Binding> | undefined;

  constructor(routine: Routine, parent?: Scope) {
    this.routine = routine;
    this.#parent = parent;
    this.#inherited = (parent && parent.#bindings?.size) ?? 0;
  }

  static outermost(machine: Machine, instance: ModuleInstance, name: string): Scope {
    return new Scope({ machine, instance, name, depth: 0, slotCount: 0 });
  }

  /** A branch or loop body, or just the names that are bound so far. */
  block(): Scope {
    return new Scope(this.routine, this);
  }

  nested(name = this.routine.name): Scope {
    return new Scope({ ...this.routine, name, depth: this.routine.depth + 1, slotCount: 0 }, this);
  }

  site({ span }: { readonly span: Span }): Site {
    return { span, scope: this.block() };
  }

  define(key: Key, meaning: Meaning): void {
    this.#bindings ??= new Map();
    const order = this.#bindings.get(key)?.order ?? this.#bindings.size;
    this.#bindings.set(key, { ...meaning, depth: this.routine.depth, order });
  }

  /** Gives the slot. */
  bind(key: Key, type: Type): number {
    this.define(key, { kind: "slot", slot: this.routine.slotCount, type });
    return this.routine.slotCount++;
  }

  bindParameter(key: Key, position: number): void {
    this.define(key, { kind: "parameter", slot: this.routine.slotCount++, position });
  }

  lookUp(key: Key, limit = Infinity): Binding | undefined {
    const binding = this.#bindings?.get(key);
    return binding && binding.order < limit ? binding : this.#parent?.lookUp(key, this.#inherited);
  }

  /** Outermost first. */
  visible(limit = Infinity): [Key, Binding][] {
    const own = [...(this.#bindings ?? [])].filter(([, { order }]) => order < limit);
    return [...(this.#parent?.visible(this.#inherited) ?? []), ...own];
  }
}

/** The frame that holds a binding. */
export const homeOf = ({ depth }: Binding, { scope, frame }: Environment): Frame =>
  frame.up(scope.routine.depth - depth);

/** Looks up, or else makes and keeps, what belongs to a definition in one instance of its module. */
export function memoised<Key, Kept>(
  table: Map<ModuleInstance, Map<Key, Kept>>,
  instance: ModuleInstance,
  key: Key,
  make: () => Kept,
): Kept {
  if (!table.has(instance)) table.set(instance, new Map());
  const kept = table.get(instance)!;
  if (!kept.has(key)) kept.set(key, make());
  return kept.get(key)!;
}
