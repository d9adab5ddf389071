/**
 * Prints an optimised kernel as OpenCL C 1.1. Blocks become labels, and a phi becomes assignments on the way to its block.
 * A pure value that is used once, in its own block, is written where it is used.
 */
import { Fault, type Place } from "../problems.ts";
import type { Argument, Kernel } from "./captures.ts";
import { isAggregate, offsetsOf, partsOf, roundUp, sizeOf } from "./ir.ts";
import type { Block, Definition, Instruction, Type, Value } from "./ir.ts";
import { intrinsic, libraryFunction } from "./library.ts";
import { advanced, bytesOfConstant, convertPointer, inItsSpace, pointerType, tagged, type Pointer } from "./memory.ts";
import { floatLiteral, grouped, integerLiteral, scalarOperation, scalarType, storedType, wrapped, type Code } from "./scalars.ts";
import { isCopy, spaceNames, type Space, type Spaces } from "./spaces.ts";

export interface PrintedKernel {
  /** What must come before it, outside any function. Kernels may share these lines. */
  readonly declarations: readonly string[];
  readonly text: string;
  /** Those that it uses, with their types in C. */
  readonly parameters: readonly (Argument & { readonly cType: string })[];
  readonly privateBytes: number;
}

const longestExpression = 70;
const writable: readonly Space[] = ["global", "local", "private"];

/** An aggregate is held as its scalars, and a pointer among those is tagged. */
const leavesOf = (type: Type, offset = 0): { type: Type; offset: number }[] =>
  isAggregate(type) ? partsOf(type).flatMap((part) => leavesOf(part.type, offset + part.offset)) : [{ type, offset }];

const leafType = (type: Type) => (type.kind === "pointer" ? "ulong" : scalarType(type));

/** The position of the first leaf of the part that the indices lead to. */
function firstLeaf(type: Type, [index, ...rest]: readonly number[]): number {
  if (index === undefined) return 0;
  const parts = partsOf(type);
  return parts.slice(0, index).flatMap((part) => leavesOf(part.type)).length + firstLeaf(parts[index].type, rest);
}

class Printer {
  readonly declarations = new Set<string>();
  readonly variables: string[] = [];
  readonly lines: string[] = [];
  privateBytes = 0;
  readonly #kernel: Kernel;
  readonly #spaces: Spaces;
  readonly #blocks: Map<string, Block>;
  /** The block of each use of each value. A phi uses a value at the end of the block that it comes from. */
  readonly uses = new Map<string, string[]>();
  readonly #inlined = new Map<string, Code>();
  readonly #names = new Map<string, string>();
  #place: Place | undefined;

  constructor(kernel: Kernel, definition: Definition, spaces: Spaces) {
    this.#kernel = kernel;
    this.#spaces = spaces;
    this.#blocks = new Map(definition.blocks.map((block) => [block.label, block]));
    this.#place = kernel.place;
    for (const { name } of kernel.arguments) this.#names.set(`%${name}`, name);
    for (const { label, instructions } of definition.blocks)
      for (const { op, operands, labels } of instructions)
        for (const [at, value] of operands.entries())
          if (value.kind === "local") this.#usesOf(value.name).push(op === "phi" ? labels[at] : label);
    for (const [name, global] of spaces.globals) this.#declareGlobal(name, global.kind === "tile", global.contents!, global.alignment);
  }

  #usesOf(name: string): string[] {
    return this.uses.get(name) ?? this.uses.set(name, []).get(name)!;
  }

  /** `key` starts with a sign for its kind of name. The number keeps it from being a keyword. */
  #name(key: string): string {
    const stem = /kz_tile_([A-Za-z]\w*)/.exec(key)?.[1] ?? /[A-Za-z]\w*/.exec(key)?.[0] ?? "t";
    const prefix = key[0] === "@" && !key.includes("kz_tile_") ? `${this.#kernel.name}_table` : stem.replace(/[\d_]+$/, "");
    if (!this.#names.has(key)) this.#names.set(key, `${prefix}_${this.#names.size + this.#kernel.arguments.length}`);
    return this.#names.get(key)!;
  }

  #bytes(name: string, type: Type, alignment: number): string {
    return `uchar ${name}[${Math.max(sizeOf(type), 1)}] __attribute__((aligned(${alignment})))`;
  }

  #declareGlobal(name: string, isTile: boolean, contents: Value, alignment: number): void {
    const declarator = this.#bytes(this.#name(`@${name}`), contents.type, Math.max(alignment || 1, 16));
    if (isTile) this.variables.push(`KZ_TILE_STATIC ${declarator};`);
    else this.declarations.add(`KZ_TABLE ${declarator} = {${bytesOfConstant(contents).join(", ") || 0}};`);
  }

  #emit(statement: string): void {
    if (this.#place) this.lines.push(`#line ${this.#place.line} ${JSON.stringify(this.#place.file)}`);
    this.lines.push(`  ${statement}`);
  }

  #refuse(message: string): never {
    throw new Fault(this.#place, message);
  }

  /* ---- Values ---- */

  #leaves(value: Value): Code[] {
    const { type } = value;
    if (value.kind === "aggregate") return value.elements.flatMap((element) => this.#held(element));
    if (value.kind === "expression") return this.#compute(value.of, value)!;
    if (value.kind === "global") return [this.#name(`@${value.name}`)];
    if (value.kind === "int" && type.kind === "int") return [integerLiteral(value.value, type.bits)];
    if (value.kind === "float" && type.kind === "float") return [floatLiteral(value.value, type.bits)];
    if (value.kind !== "local") return leavesOf(type).map(() => (type.kind === "pointer" ? `(${this.#typesOf(value)[0]})0` : "0"));
    const name = this.#inlined.get(value.name) ?? this.#name(`%${value.name}`);
    return isAggregate(type) ? leavesOf(type).map((_, at) => `${name}_part${at}`) : [name];
  }

  #typesOf(value: Value): string[] {
    return value.type.kind === "pointer" ? [pointerType(this.#spaces.of(value))] : leavesOf(value.type).map(({ type }) => leafType(type));
  }

  #pointer(value: Value): Pointer {
    return { code: this.#leaves(value)[0], spaces: this.#spaces.of(value) };
  }

  /** As memory or an aggregate holds it. */
  #held(value: Value): Code[] {
    return value.type.kind === "pointer" ? [tagged(this.#pointer(value))] : this.#leaves(value);
  }

  /** As the variable `to` holds it. */
  #converted(value: Value, to: Value): Code[] {
    return value.type.kind === "pointer" ? [convertPointer(this.#pointer(value), this.#spaces.of(to))] : this.#leaves(value);
  }

  #released(held: Code[], to: Value): Code[] {
    return to.type.kind === "pointer" ? [convertPointer({ code: held[0], spaces: spaceNames }, this.#spaces.of(to))] : held;
  }

  /* ---- Memory ---- */

  #access(pointer: Pointer, type: Type, alignment: number, stored?: Code): Code {
    const plain = storedType(type) ?? this.#refuse("a kernel cannot keep data of this size in memory");
    const aligned = Math.min(alignment, sizeOf(type));
    const name = `kz_${plain}${aligned < sizeOf(type) ? `_at_${aligned}` : ""}`;
    this.declarations.add(`typedef ${plain} ${name} __attribute__((may_alias, aligned(${aligned})));`);
    const use = (space: Space, address: Code) => `*(__${space} ${name} *)${address}${stored === undefined ? "" : ` = ${stored}`}`;
    return inItsSpace(pointer, stored === undefined ? spaceNames : writable, use) ?? "0";
  }

  #accessLeaves(address: Value, type: Type, alignment: number, stored?: readonly Code[]): Code[] {
    return leavesOf(type).map(({ type, offset }, at) => {
      const aligned = offset === 0 ? alignment : Math.min(alignment, offset & -offset);
      return this.#access(advanced(this.#pointer(address), String(offset)), type, aligned, stored?.[at]);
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
        else terms.push(`${grouped(this.#leaves(index)[0])}${size === 1 ? "" : ` * ${size}L`}`);
      }
    }
    if (constant !== 0n || terms.length === 0) terms.push(grouped(String(constant)));
    return advanced(this.#pointer(base), terms.join(" + ")).code;
  }

  #copy({ callee = "", operands: [to, from, length], alignments = [] }: Instruction): void {
    const fills = callee.includes("memset");
    const isWhole = length.kind === "int" && length.value % 4n === 0n && alignments[0] >= 4 && (fills || alignments[1] >= 4);
    const [step, bytes] = [isWhole ? 4 : 1, grouped(this.#leaves(length)[0])];
    const type: Type = { kind: "int", bits: 8 * step };
    const goesDown = callee.includes("memmove") && `(${this.#held(to)[0]}) > (${this.#held(from)[0]})`;
    const at = goesDown ? `(${goesDown} ? ${bytes} - ${step} - kz_at : kz_at)` : "kz_at";
    const value = fills
      ? `(uchar)${grouped(this.#leaves(from)[0])} * 0x01010101u`
      : this.#access(advanced(this.#pointer(from), at), type, step);
    const store = this.#access(advanced(this.#pointer(to), at), type, step, grouped(value));
    this.#emit(`for (long kz_at = 0; kz_at < ${bytes}; kz_at += ${step}) ${store};`);
  }

  /* ---- Instructions ---- */

  #call(instruction: Instruction): Code[] {
    const { callee = "", type, operands } = instruction;
    const codes = operands.map((operand) => this.#leaves(operand)[0]);
    const known = libraryFunction(instruction);
    if (known) {
      const types = operands.map((operand) => scalarType(operand.type));
      this.declarations.add(`KZ_DECLARE(${scalarType(type)} ${known}(${types.join(", ")}))`);
      return [`${known}(${codes.map((code, at) => `(${types[at]})${grouped(code)}`).join(", ")})`];
    }
    if (callee.startsWith("kz_atomic_")) {
      const element = /_um(in|ax)$/.test(callee) ? "uint" : "int";
      const rest = codes.slice(1).map((code) => `(${element})${grouped(code)}`);
      const use = (space: Space, address: Code) => `${callee}((volatile __${space} ${element} *)${address}, ${rest.join(", ")})`;
      const code = inItsSpace(this.#pointer(operands[0]), ["global", "local"], use);
      return [code ?? this.#refuse("an atomic operation needs an element of an array, of a view, or of tile_static memory")];
    }
    if (/^kz_(\w+_id|barrier|fence)$/.test(callee)) return [`${type.kind === "int" ? "(int)" : ""}${callee}(${codes.join(", ")})`];
    const reason = callee.startsWith("llvm.")
      ? `a kernel cannot use ${callee}, which this becomes`
      : "a kernel can call only functions that are defined in the same source file or its headers, and are not recursive";
    return intrinsic(instruction, codes) ?? this.#refuse(reason);
  }

  /** Nothing if the instruction has no value. */
  #compute(instruction: Instruction, result: Value): Code[] | undefined {
    const { op, type, operands, alignment = 1, indices = [] } = instruction;
    const [first, second] = operands;
    if (op === "call" || op === "frem") return this.#call(instruction);
    if (op === "getelementptr") return [this.#element(instruction)];
    if (op === "load") return this.#released(this.#accessLeaves(first, type, alignment), result);
    if (op === "inttoptr") return this.#released(this.#leaves(first), result);
    if (op === "ptrtoint" && type.kind === "int") return [wrapped(this.#held(first)[0], type.bits)];
    if (op === "addrspacecast" || op === "freeze" || (op === "bitcast" && type.kind === "pointer")) return this.#converted(first, result);
    if (op === "insertvalue") return this.#leaves(first).toSpliced(firstLeaf(type, indices), leavesOf(second.type).length, ...this.#held(second));
    if (op === "extractvalue") return this.#released(this.#leaves(first).splice(firstLeaf(first.type, indices), leavesOf(type).length), result);
    if (op === "select") {
      const [[condition], yes, no] = operands.map((operand) => this.#converted(operand, result).map(grouped));
      return yes.map((code, at) => `${condition} ? ${code} : ${no[at]}`);
    }
    const code = scalarOperation(instruction, operands.map((operand) => this.#held(operand)[0]));
    return code === undefined ? undefined : [code];
  }

  #declare(value: Value): Code[] {
    const names = this.#leaves(value);
    this.#typesOf(value).forEach((type, at) => this.variables.push(`${type}${type.endsWith("*") ? "" : " "}${names[at]};`));
    return names;
  }

  #instruction(instruction: Instruction, block: Block): void {
    const { op, type, result: name = "", operands, element, alignment = 1 } = instruction;
    const result: Value = { kind: "local", name, type };
    if (op === "phi") return void this.#declare(result);
    if (op === "alloca") {
      this.privateBytes += roundUp(sizeOf(element!), alignment);
      return void this.variables.push(`${this.#bytes(this.#name(`%${name}`), element!, alignment)};`);
    }
    if (isCopy(instruction)) return this.#copy(instruction);
    if (op === "store") {
      const stores = this.#accessLeaves(operands[1], operands[0].type, alignment, this.#held(operands[0]));
      return stores.forEach((store) => this.#emit(`${store};`));
    }
    const codes = this.#compute(instruction, result) ?? this.#refuse(`a kernel cannot use LLVM's \`${op}\`, which this becomes`);
    const uses = this.#usesOf(name);
    if (uses.length === 0) return this.#emit(`${codes[0]};`);
    // A product stays apart from its sum, or the driver could fuse what the source did not.
    const mayMove = !["load", "call", "fmul"].includes(op) && !isAggregate(type) && codes[0].length < longestExpression;
    if (mayMove && uses.length === 1 && uses[0] === block.label) return void this.#inlined.set(name, codes[0]);
    this.#declare(result).forEach((variable, at) => this.#emit(`${variable} = ${codes[at]};`));
  }

  /* ---- Control ---- */

  /** The phis of a block take their values all at once. */
  #jump(from: Block, label: string, next?: Block): string[] {
    const phis = this.#blocks.get(label)!.instructions.filter(({ op }) => op === "phi");
    const moves = phis.flatMap(({ result: name = "", type, operands, labels }) => {
      const [to, value]: Value[] = [{ kind: "local", name, type }, operands[labels.indexOf(from.label)]];
      const [types, codes] = [this.#typesOf(to), this.#converted(value, to)];
      return value.kind === "undefined" ? [] : this.#leaves(to).map((variable, at) => ({ variable, type: types[at], code: codes[at] }));
    });
    const clashes = moves.some(({ variable }, at) => moves.slice(at + 1).some(({ code }) => code.includes(variable)));
    const steps = moves.map(({ variable, code }, at) => `${variable} = ${clashes ? `kz_next${at}` : code};`);
    const staged = [...moves.map(({ type, code }, at) => `${type} kz_next${at} = ${code};`), ...steps];
    return [...(clashes ? [`{ ${staged.join(" ")} }`] : steps), ...(next?.label === label ? [] : [`goto ${this.#name(`:${label}`)};`])];
  }

  block(block: Block, next: Block | undefined): void {
    this.lines.push(`${this.#name(`:${block.label}`)}:;`);
    for (const instruction of block.instructions) {
      this.#place = instruction.place ?? this.#place;
      if (instruction !== block.instructions.at(-1)) this.#instruction(instruction, block);
    }
    const { op, operands, labels } = block.instructions.at(-1)!;
    if (labels.length === 0) return this.#emit("return;");
    const [subject, ...cases] = operands.map((operand) => this.#leaves(operand)[0]);
    const choices = op === "switch" ? cases.map((code, at) => [`${grouped(subject)} == ${grouped(code)}`, labels[at + 1]]) : [];
    const isInverted = op === "br" && labels[0] === next?.label;
    if (op === "br" && subject) choices.push(isInverted ? [`!${grouped(subject)}`, labels[1]] : [subject, labels[0]]);
    for (const [condition, label] of choices) this.#emit(`if (${condition}) { ${this.#jump(block, label).join(" ")} }`);
    for (const step of this.#jump(block, labels[op === "br" && subject && !isInverted ? 1 : 0], next)) this.#emit(step);
  }
}

/** Throws a `Fault` for what a device cannot do. */
export function printKernel(kernel: Kernel, definition: Definition, spaces: Spaces): PrintedKernel {
  const printer = new Printer(kernel, definition, spaces);
  definition.blocks.forEach((block, at) => printer.block(block, definition.blocks[at + 1]));
  const cTypeOf = ({ kind, type, bytes }: Argument) =>
    kind !== "scalar" ? pointerType(["global"]) : type[0] === "i" ? storedType({ kind: "int", bits: 8 * bytes })! : type;
  // The first stays whatever happens, so that no kernel is without parameters.
  const used = kernel.arguments.filter(({ name }, at) => at === 0 || printer.uses.has(name));
  const parameters = used.map((argument) => ({ ...argument, cType: cTypeOf(argument) }));
  const size = kernel.tile.length > 0 ? `KZ_TILE_SIZE(${kernel.tile.reduce((a, b) => a * b)}) ` : "";
  const heading = `__kernel ${size}void ${kernel.name}(\n${parameters.map(({ cType, name }) => `    ${cType} ${name}`).join(",\n")} KZ_THREAD) {`;
  const text = [heading.replaceAll("* ", "*"), ...printer.variables.map((line) => `  ${line}`), ...printer.lines, "}"].join("\n");
  return { declarations: [...printer.declarations], text, parameters, privateBytes: printer.privateBytes };
}
