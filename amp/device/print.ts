/**
 * Prints an optimised kernel as OpenCL C 1.1. Blocks become labels, and a phi becomes assignments on the way to its block.
 * A pure value that is used once, in its own block, is written where it is used.
 */
import type { Argument, Kernel } from "./captures.ts";
import { compute, copyLoop } from "./instructions.ts";
import {
  isAggregate,
  roundUp,
  sizeOf,
  type Block,
  type Definition,
  type Instruction,
  type Type,
  type Value,
} from "./ir.ts";
import { bytesOfConstant, pointerType } from "./memory.ts";
import { Operands } from "./operands.ts";
import { grouped, storedType, type Code } from "./scalars.ts";
import { isCopy, type Spaces } from "./spaces.ts";

export interface PrintedKernel {
  /** What must come before it, outside any function. Kernels may share these lines. */
  readonly declarations: readonly string[];
  readonly text: string;
  /** Those that it uses, with their types in C. */
  readonly parameters: readonly (Argument & { readonly cType: string })[];
  readonly privateBytes: number;
}

const longestExpression = 70;

class Printer {
  readonly values: Operands;
  readonly variables: string[] = [];
  readonly lines: string[] = [];
  privateBytes = 0;
  readonly #blocks: Map<string, Block>;
  /** The block of each use of each value. A phi uses a value at the end of the block that it comes from. */
  readonly uses = new Map<string, string[]>();

  constructor(kernel: Kernel, definition: Definition, spaces: Spaces) {
    this.values = new Operands(kernel, spaces);
    this.#blocks = new Map(definition.blocks.map((block) => [block.label, block]));
    for (const { label, instructions } of definition.blocks)
      for (const { op, operands, labels } of instructions)
        for (const [at, value] of operands.entries())
          if (value.kind === "local") this.#usesOf(value.name).push(op === "phi" ? labels[at] : label);
    for (const [name, global] of spaces.globals)
      this.#declareGlobal(name, global.kind === "tile", global.contents!, global.alignment);
  }

  #usesOf(name: string): string[] {
    return this.uses.get(name) ?? this.uses.set(name, []).get(name)!;
  }

  #bytes(name: string, type: Type, alignment: number): string {
    return `uchar ${name}[${Math.max(sizeOf(type), 1)}] __attribute__((aligned(${alignment})))`;
  }

  #declareGlobal(name: string, isTile: boolean, contents: Value, alignment: number): void {
    const declarator = this.#bytes(this.values.name(`@${name}`), contents.type, Math.max(alignment || 1, 16));
    if (isTile) this.variables.push(`KZ_TILE_STATIC ${declarator};`);
    else this.values.declarations.add(`KZ_TABLE ${declarator} = {${bytesOfConstant(contents).join(", ") || 0}};`);
  }

  #emit(statement: string): void {
    if (this.values.place) this.lines.push(`#line ${this.values.place.line} ${JSON.stringify(this.values.place.file)}`);
    this.lines.push(`  ${statement}`);
  }

  #declare(value: Value): Code[] {
    const names = this.values.leaves(value);
    this.values
      .typesOf(value)
      .forEach((type, at) => this.variables.push(`${type}${type.endsWith("*") ? "" : " "}${names[at]};`));
    return names;
  }

  #instruction(instruction: Instruction, block: Block): void {
    const { op, type, result: name = "", operands, element, alignment = 1 } = instruction;
    const result: Value = { kind: "local", name, type };
    if (op === "phi") return void this.#declare(result);
    if (op === "alloca") {
      this.privateBytes += roundUp(sizeOf(element!), alignment);
      return void this.variables.push(`${this.#bytes(this.values.name(`%${name}`), element!, alignment)};`);
    }
    if (isCopy(instruction)) return this.#emit(copyLoop(instruction, this.values));
    if (op === "store") {
      const stores = this.values.accessLeaves(operands[1], operands[0].type, alignment, this.values.held(operands[0]));
      return stores.forEach((store) => this.#emit(`${store};`));
    }
    const codes = compute(instruction, result, this.values);
    const uses = this.#usesOf(name);
    if (uses.length === 0) return this.#emit(`${codes[0]};`);
    // A product stays apart from its sum, or the driver could fuse what the source did not.
    const mayMove = !["load", "call", "fmul"].includes(op) && !isAggregate(type) && codes[0].length < longestExpression;
    if (mayMove && uses.length === 1 && uses[0] === block.label) return void this.values.inlined.set(name, codes[0]);
    this.#declare(result).forEach((variable, at) => this.#emit(`${variable} = ${codes[at]};`));
  }

  /** The phis of a block take their values all at once. */
  #jump(from: Block, label: string, next?: Block): string[] {
    const phis = this.#blocks.get(label)!.instructions.filter(({ op }) => op === "phi");
    const moves = phis.flatMap(({ result: name = "", type, operands, labels }) => {
      const [to, value]: Value[] = [{ kind: "local", name, type }, operands[labels.indexOf(from.label)]];
      const [types, codes] = [this.values.typesOf(to), this.values.converted(value, to)];
      return value.kind === "undefined"
        ? []
        : this.values.leaves(to).map((variable, at) => ({ variable, type: types[at], code: codes[at] }));
    });
    const clashes = moves.some(({ variable }, at) => moves.slice(at + 1).some(({ code }) => code.includes(variable)));
    const steps = moves.map(({ variable, code }, at) => `${variable} = ${clashes ? `kz_next${at}` : code};`);
    const staged = [...moves.map(({ type, code }, at) => `${type} kz_next${at} = ${code};`), ...steps];
    return [
      ...(clashes ? [`{ ${staged.join(" ")} }`] : steps),
      ...(next?.label === label ? [] : [`goto ${this.values.name(`:${label}`)};`]),
    ];
  }

  block(block: Block, next: Block | undefined): void {
    this.lines.push(`${this.values.name(`:${block.label}`)}:;`);
    for (const instruction of block.instructions) {
      this.values.place = instruction.place ?? this.values.place;
      if (instruction !== block.instructions.at(-1)) this.#instruction(instruction, block);
    }
    const { op, operands, labels } = block.instructions.at(-1)!;
    if (labels.length === 0) return this.#emit("return;");
    const [subject, ...cases] = operands.map((operand) => this.values.leaves(operand)[0]);
    const choices =
      op === "switch" ? cases.map((code, at) => [`${grouped(subject)} == ${grouped(code)}`, labels[at + 1]]) : [];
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
    kind !== "scalar"
      ? pointerType(["global"])
      : type[0] === "i"
        ? storedType({ kind: "int", bits: 8 * bytes })!
        : type;
  // The first stays whatever happens, so that no kernel is without parameters.
  const used = kernel.arguments.filter(({ name }, at) => at === 0 || printer.uses.has(name));
  const parameters = used.map((argument) => ({ ...argument, cType: cTypeOf(argument) }));
  const size = kernel.tile.length > 0 ? `KZ_TILE_SIZE(${kernel.tile.reduce((a, b) => a * b)}) ` : "";
  const heading = `__kernel ${size}void ${kernel.name}(\n${parameters.map(({ cType, name }) => `    ${cType} ${name}`).join(",\n")} KZ_THREAD) {`;
  const text = [
    heading.replaceAll("* ", "*"),
    ...printer.variables.map((line) => `  ${line}`),
    ...printer.lines,
    "}",
  ].join("\n");
  return { declarations: [...printer.values.declarations], text, parameters, privateBytes: printer.privateBytes };
}
