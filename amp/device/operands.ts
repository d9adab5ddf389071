/** How a kernel's values are named and held in OpenCL C. An aggregate is held as its scalars, its leaves. */
import { Fault, type Place } from "../problems.ts";
import type { Kernel } from "./captures.ts";
import { isAggregate, offsetsOf, partsOf, sizeOf, type Instruction, type Type, type Value } from "./ir.ts";
import { advanced, convertPointer, inItsSpace, pointerType, tagged, type Pointer } from "./memory.ts";
import {
  floatLiteral,
  grouped,
  integerLiteral,
  scalarOperation,
  scalarType,
  storedType,
  type Code,
} from "./scalars.ts";
import { spaceNames, type Space, type Spaces } from "./spaces.ts";

export const writable: readonly Space[] = ["global", "local", "private"];

export const leavesOf = (type: Type, offset = 0): { type: Type; offset: number }[] =>
  isAggregate(type) ? partsOf(type).flatMap((part) => leavesOf(part.type, offset + part.offset)) : [{ type, offset }];

export class Operands {
  /** What must come before the kernel. */
  readonly declarations = new Set<string>();
  /** The values that are written where they are used. */
  readonly inlined = new Map<string, Code>();
  /** Of the instruction that is being printed. */
  place: Place | undefined;
  readonly #kernel: Kernel;
  readonly #spaces: Spaces;
  readonly #names = new Map<string, string>();

  constructor(kernel: Kernel, spaces: Spaces) {
    this.#kernel = kernel;
    this.#spaces = spaces;
    this.place = kernel.place;
    for (const { name } of kernel.arguments) this.#names.set(`%${name}`, name);
  }

  refuse(message: string): never {
    throw new Fault(this.place, message);
  }

  /** `key` starts with `%`, `@`, or `:` for a label. The number keeps the name from being a keyword. */
  name(key: string): string {
    const word = (/kz_tile_([A-Za-z]\w*)/.exec(key) ?? /^.([a-z]\w*)/.exec(key))?.[1].replace(/[\d_]+$/, "");
    const stem = key[0] === "@" && !key.includes("kz_tile_") ? `${this.#kernel.name}_table` : (word ?? "t");
    if (!this.#names.has(key)) this.#names.set(key, `${stem}_${this.#names.size + this.#kernel.arguments.length}`);
    return this.#names.get(key)!;
  }

  leaves(value: Value): Code[] {
    const { type } = value;
    if (value.kind === "aggregate") return value.elements.flatMap((element) => this.held(element));
    if (value.kind === "expression") return this.operation(value.of, value);
    if (value.kind === "global") return [this.name(`@${value.name}`)];
    if (value.kind === "int" && type.kind === "int") return [integerLiteral(value.value, type.bits)];
    if (value.kind === "float") return [floatLiteral(value.bytes)];
    if (value.kind !== "local") return this.typesOf(value).map((each) => `(${each})0`);
    const name = this.inlined.get(value.name) ?? this.name(`%${value.name}`);
    return isAggregate(type) ? leavesOf(type).map((_, at) => `${name}_part${at}`) : [name];
  }

  /** Of its leaves. A pointer within an aggregate is tagged. */
  typesOf(value: Value): string[] {
    if (value.type.kind === "pointer") return [pointerType(this.#spaces.of(value))];
    return leavesOf(value.type).map(({ type }) => (type.kind === "pointer" ? "ulong" : scalarType(type)));
  }

  pointer(value: Value): Pointer {
    return { code: this.leaves(value)[0], spaces: this.#spaces.of(value) };
  }

  /** As memory or an aggregate holds it. */
  held(value: Value): Code[] {
    return value.type.kind === "pointer" ? [tagged(this.pointer(value))] : this.leaves(value);
  }

  /** What memory or an aggregate held, as the variable `to` holds it. */
  released(held: Code[], to: Value): Code[] {
    return to.type.kind === "pointer"
      ? [convertPointer({ code: held[0], spaces: spaceNames }, this.#spaces.of(to))]
      : held;
  }

  /** As the variable `to` holds it. */
  converted(value: Value, to: Value): Code[] {
    return value.type.kind === "pointer"
      ? [convertPointer(this.pointer(value), this.#spaces.of(to))]
      : this.leaves(value);
  }

  /** The operations on scalars and addresses, which constants may have too. */
  operation(instruction: Instruction, result: Value): Code[] {
    const { op, type, operands } = instruction;
    if (op === "getelementptr") return [this.#element(instruction)];
    if (op === "addrspacecast") return this.converted(operands[0], result);
    if (op === "inttoptr") return this.released(this.leaves(operands[0]), result);
    const codes = operands.map((operand) => this.held(operand)[0]);
    if (op === "ptrtoint") return [`(${storedType(type)})${grouped(codes[0])}`];
    return [
      scalarOperation(instruction, codes) ?? this.refuse(`a kernel cannot use LLVM's \`${op}\`, which this becomes`),
    ];
  }

  /** Reads a scalar, or writes `stored`. */
  access(pointer: Pointer, type: Type, alignment: number, stored?: Code): Code {
    const plain = storedType(type) ?? this.refuse("a kernel cannot keep data of this size in memory");
    const aligned = Math.min(alignment, sizeOf(type));
    const name = `kz_${plain}${aligned < sizeOf(type) ? `_at_${aligned}` : ""}`;
    this.declarations.add(`typedef ${plain} ${name} __attribute__((may_alias, aligned(${aligned})));`);
    const use = (space: Space, address: Code) =>
      `*(__${space} ${name} *)${address}${stored === undefined ? "" : ` = ${stored}`}`;
    return inItsSpace(pointer, stored === undefined ? spaceNames : writable, use) ?? "0";
  }

  accessLeaves(address: Value, type: Type, alignment: number, stored?: readonly Code[]): Code[] {
    return leavesOf(type).map(({ type, offset }, at) => {
      const aligned = offset === 0 ? alignment : Math.min(alignment, offset & -offset);
      return this.access(advanced(this.pointer(address), String(offset)), type, aligned, stored?.[at]);
    });
  }

  #element({ element, operands: [base, ...indices] }: Instruction): Code {
    let [type, constant] = [{ kind: "array", count: 0, element } as Type, 0n];
    const terms: Code[] = [];
    for (const index of indices) {
      const known = index.kind === "int" ? index.value : undefined;
      if (type.kind === "struct") {
        constant += BigInt(offsetsOf(type)[Number(known)]);
        type = type.fields[Number(known)];
      } else if (type.kind === "array") {
        const size = sizeOf((type = type.element));
        if (known !== undefined) constant += known * BigInt(size);
        else terms.push(`${grouped(this.leaves(index)[0])}${size === 1 ? "" : ` * ${size}L`}`);
      }
    }
    if (constant !== 0n || terms.length === 0) terms.push(grouped(String(constant)));
    return advanced(this.pointer(base), terms.join(" + ")).code;
  }
}
