/** The state of the evaluator while it lowers one entry point. */
import type { SweepOptions } from "../core/builder.ts";
import type { Atom, Origin, Variable, Wish } from "../core/ir.ts";
import { userFrame } from "../core/origins.ts";
import type { LoopAttribute } from "../differentiate/library.ts";
import { limits, withCommas } from "../limits.ts";
import { fail } from "../syntax/diagnostics.ts";
import type { Span } from "../syntax/source.ts";
import type { ModuleInstance } from "../types/instances.ts";
import type { Definition, Expression } from "../types/tree.ts";
import type { Frame } from "./frames.ts";
import { FunctionBuilder } from "./function-builder.ts";
import type { Closure } from "./functions.ts";
import type { KeptConstants } from "./kept-constants.ts";
import type { Version } from "./outline.ts";
import type { Sharing } from "./sharing.ts";
import type { Value } from "./values.ts";

/** What the attributes around an expression ask for. It holds in the functions that the expression calls, too. */
export interface Mode {
  readonly checks: boolean;
  readonly sequential: boolean;
  /** Whether sweeps inside the next one are sequential. */
  readonly sequentialInside: boolean;
  /** The loop to unroll. */
  readonly unroll: Expression | undefined;
  /** The application not to inline. */
  readonly noinline: Expression | undefined;
  readonly wishes: readonly Wish[];
}

export const plainMode: Mode = {
  checks: true,
  sequential: false,
  sequentialInside: false,
  unroll: undefined,
  noinline: undefined,
  wishes: [],
};

export class Lowering {
  /** Builds the entry point, which computes the module-level constants. */
  readonly entry: FunctionBuilder;
  /** Builds the function that is being lowered. */
  b: FunctionBuilder;
  mode = plainMode;
  /** How many expressions have been evaluated. */
  work = 0;
  /** How many values have been passed to functions. */
  passed = 0;
  callDepth = 0;
  private readonly mostSteps: number;
  readonly closures = new Map<ModuleInstance, Map<Definition, Closure>>();
  readonly constants = new Map<Closure, Value>();
  /** The variables that were made to compute each constant. */
  readonly madeFor = new Map<Closure, readonly Variable[]>();
  /** In a library. */
  kept: KeptConstants | undefined;
  /** See `LowerOptions`. */
  captures: readonly string[] = [];
  readonly sharing: Sharing = new Map();
  /** The functions that were not inlined, in the order in which they were begun. */
  readonly versions = new Map<string, Version>();
  readonly loopAttributes = new Map<Span, LoopAttribute>();
  /** Whether `#[unsafe]` is ignored. */
  readonly isSafe: boolean;
  private readonly identities = new Map<object, number>();
  private readonly takenNames: Set<string>;

  constructor(origin: Origin, takenNames: Set<string>, isSafe: boolean, characters: number) {
    this.mostSteps = limits.steps + limits.stepsPerCharacter * characters;
    this.isSafe = isSafe;
    this.b = this.entry = new FunctionBuilder(origin);
    this.takenNames = takenNames;
  }

  /** Refuses a program that unfolds too far. Every way to repeat work leads through a call, a case or a loop, which ask here. */
  checkLimits(): void {
    const refuse = (message: string, note: string) => fail(userFrame(this.b.origin).span, message, { notes: [note] });
    if (this.callDepth > limits.callDepth)
      refuse(
        `calls are nested more than ${withCommas(limits.callDepth)} deep here`,
        "use a loop in place of the chain of calls",
      );
    if (this.b.depth > limits.blockDepth) {
      const what = "with the functions around it inlined, this lies within more than";
      refuse(
        `${what} ${withCommas(limits.blockDepth)} branches, cases and loops`,
        "mark some functions `#[noinline]`, or look values up in an array",
      );
    }
    if (this.work + this.passed > this.mostSteps) {
      const why = "a function is copied for each type, function or module that it is given, and a loop by `#[unroll]`";
      refuse(`specialising this takes more than ${withCommas(this.mostSteps)} steps`, why);
    }
  }

  /** Charges what is emitted next to a piece of the source. */
  at({ span }: { readonly span: Span }, { definition, caller }: Frame): FunctionBuilder {
    const { wishes, unroll } = this.mode;
    this.b.origin = { span, definition, caller, wishes: unroll?.span === span ? [...wishes, "unroll"] : wishes };
    return this.b;
  }

  within<Result>(changes: Partial<Mode>, run: () => Result, b = this.b): Result {
    const { mode, b: outer } = this;
    this.mode = { ...mode, ...changes };
    this.b = b;
    try {
      return run();
    } finally {
      this.mode = mode;
      this.b = outer;
    }
  }

  /** An assertion that `#[unsafe]` leaves out. */
  check(condition: () => Atom, message: readonly (string | Atom)[]): void {
    if (this.mode.checks) this.b.assert(condition(), message);
  }

  /** A value from an environment, which may be that of another function, as this one can use it. */
  local(value: Value): Value {
    return this.b === this.entry ? value : this.b.local(value);
  }

  /** Runs the body of a sweep, or an operator. */
  inner<Result>(run: () => Result): Result {
    const wishes = this.mode.wishes.filter((wish) => wish === "safety_checks" || wish === "sequentialise_nonuniform");
    return this.within({ sequential: this.mode.sequentialInside, wishes }, run);
  }

  sweep(options: SweepOptions, build: (index: Variable) => readonly Atom[]): Variable[] {
    return this.b.sweep({ ...options, sequential: this.mode.sequential }, (index) => this.inner(() => build(index)));
  }

  /** A number that stands for an object in a key. */
  identity(object: object): number {
    const identity = this.identities.get(object) ?? this.identities.size;
    this.identities.set(object, identity);
    return identity;
  }

  /** A name that no other function of the program has. */
  functionName(wanted: string): string {
    const name = this.takenNames.has(wanted) ? this.functionName(`${wanted}_${this.takenNames.size}`) : wanted;
    this.takenNames.add(name);
    return name;
  }
}
