/** Works out which memories each pointer of a kernel may point into. C++ has one kind of pointer, and OpenCL C four. */
import { Fault, type Place } from "../problems.ts";
import { instructionsOf, isAggregate, type Definition, type Instruction, type Module, type Value } from "./ir.ts";

/** A pointer that may be in several is an integer, with the position of one of these in its top bits. */
export const spaceNames = ["global", "local", "private", "constant"] as const;
export type Space = (typeof spaceNames)[number];

const bit = (space: Space) => 1 << spaceNames.indexOf(space);

export const isCopy = ({ callee = "" }: Instruction): boolean => /^llvm\.mem(cpy|move|set)/.test(callee);

export class Spaces {
  /** Those that the kernel uses, by name. */
  readonly globals = new Map<string, NonNullable<ReturnType<Module["global"]>>>();
  readonly #module: Module;
  readonly #sets = new Map<string, number>();
  /** Of all pointers that are put in memory, an integer or an aggregate, and so of any that is taken out. */
  #escaped = 0;

  /** Throws a `Fault` if the kernel uses a variable or a function of the host's. */
  constructor(kernel: Definition, module: Module) {
    this.#module = module;
    for (const name of kernel.parameters) this.#sets.set(name, bit("global"));
    const instructions = instructionsOf(kernel);
    for (let hasGrown = true; hasGrown;) {
      const escaped = this.#escaped;
      hasGrown = false;
      for (const instruction of instructions) {
        const { result = "" } = instruction;
        const set = this.#ofResult(instruction, instruction.place);
        hasGrown ||= set !== (this.#sets.get(result) ?? 0) && result !== "";
        this.#sets.set(result, set);
      }
      hasGrown ||= escaped !== this.#escaped;
    }
  }

  /** Empty only for what is no pointer, or is undefined. */
  of(value: Value): Space[] {
    const set = this.#ofValue(value, undefined);
    return spaceNames.filter((space) => set & bit(space));
  }

  #ofValue(value: Value, place: Place | undefined): number {
    if (value.kind === "expression") return this.#ofResult(value.of, place);
    if (value.kind === "aggregate") for (const each of value.elements) this.#escaped |= this.#ofValue(each, place);
    if (value.type.kind !== "pointer" || value.kind === "undefined") return 0;
    if (value.kind === "local") return this.#sets.get(value.name) ?? 0;
    if (value.kind !== "global") return bit("global");
    const global = this.globals.get(value.name) ?? this.#module.global(value.name);
    if (!global) throw new Fault(place, "a kernel cannot take the address of a function");
    if (global.kind === "variable" || !global.contents)
      throw new Fault(place, "a kernel cannot use a static or global variable");
    this.globals.set(value.name, global);
    return bit(global.kind === "tile" ? "local" : "constant");
  }

  #ofResult({ op, type, operands }: Instruction, place: Place | undefined): number {
    const sets = operands.map((operand) => this.#ofValue(operand, place));
    const all = sets.reduce((a, b) => a | b, 0);
    if (op === "store") this.#escaped |= sets[0];
    if (op === "ptrtoint" || (isAggregate(type) && op !== "load")) this.#escaped |= all;
    if (type.kind !== "pointer") return 0;
    if (op === "alloca") return bit("private");
    return ["load", "inttoptr", "extractvalue"].includes(op) ? this.#escaped : all;
  }
}
