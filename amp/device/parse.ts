/** Reads a module in LLVM's text, a function at a time. */
import { Fault, type Place } from "../problems.ts";
import { bytesOfString, type DebugInfo } from "./debug-info.ts";
import type { Block, Definition, Global, Instruction, Module, Type, Value } from "./ir.ts";

const token = /[%@c]?"[^"]*"|[%@!#]?[-\w.$+]+|\S/g;
const startsType = /^(void|float|double|ptr|i\d+|half|bfloat|fp128|x86_fp80|[%[{<].*)$/;
const constantOperations = "getelementptr|addrspacecast|bitcast|ptrtoint|inttoptr|trunc|add|sub|mul|shl|xor";
const startsExpression = new RegExp(`^(${constantOperations})$`);
const startsValue = new RegExp(
  `^([%@[{<\\d-].*|c".*|true|false|null|undef|poison|zeroinitializer|${constantOperations})$`,
);
const casts = /^(trunc|[sz]ext|fp(trunc|ext|to[su]i)|[su]itofp|ptrtoint|inttoptr|bitcast|addrspacecast)$/;
const arithmetic = /^(f?(add|sub|mul)|[suf](div|rem)|shl|[al]shr|and|or|xor|[if]cmp)$/;

const int = (bits: number): Type => ({ kind: "int", bits });
const pointer: Type = { kind: "pointer", bits: 64 };

/** LLVM writes every float as a double. Bytes keep a NaN's payload, which a number would not. */
function bytesOfFloat(word: string, bits: 32 | 64): Buffer {
  const [double, single] = [Buffer.alloc(8), Buffer.alloc(4)];
  if (word.startsWith("0x")) double.writeBigUInt64LE(BigInt(word));
  else double.writeDoubleLE(+word);
  if (bits === 64) return double;
  const [value, pattern] = [double.readDoubleLE(), double.readBigUInt64LE()];
  if (Number.isNaN(value)) single.writeUInt32LE(Number(((pattern >> 63n) << 31n) | ((pattern >> 29n) & 0x7fffffffn)));
  else single.writeFloatLE(value);
  return single;
}

/** Of one line. */
class Reader {
  readonly #words: string[];
  readonly #namedType: (name: string) => Type;
  readonly #place: Place | undefined;
  #at = 0;

  constructor(text: string, namedType: (name: string) => Type, place?: Place) {
    this.#words = text.match(token) ?? [];
    this.#namedType = namedType;
    this.#place = place;
  }

  get #next(): string {
    return this.#words[this.#at] ?? "";
  }

  #take(): string {
    if (this.#at === this.#words.length) this.#refuse("what this becomes");
    return this.#words[this.#at++];
  }

  #accept(word: string): boolean {
    return this.#next === word && ++this.#at > 0;
  }

  #refuse(what: string): never {
    throw new Fault(this.#place, `a kernel cannot use ${what}`);
  }

  #skipGroup(): void {
    for (let depth = Number(this.#accept("(")); depth > 0;) depth += { "(": 1, ")": -1 }[this.#take()] ?? 0;
  }

  /** Passes over attributes and flags, and gives them. */
  #wordsBefore(end: RegExp): string[] {
    const words: string[] = [];
    while (!end.test(this.#next)) {
      words.push(this.#take());
      if (words.at(-1) === "align") words.push(this.#take());
      if (!end.test(this.#next)) this.#skipGroup();
    }
    return words;
  }

  #listUntil<T>(closing: string, read: () => T): T[] {
    const items: T[] = [];
    for (; !this.#accept(closing); this.#accept(",")) items.push(read());
    return items;
  }

  type(): Type {
    const word = this.#take();
    if (word[0] === "%") return this.#namedType(word);
    if (word === "void") return { kind: "void" };
    if (word === "float" || word === "double") return { kind: "float", bits: word === "float" ? 32 : 64 };
    if (word[0] === "i") return +word.slice(1) <= 64 ? int(+word.slice(1)) : this.#refuse("integers of over 64 bits");
    if (word === "ptr") {
      if (this.#accept("addrspace")) this.#skipGroup();
      return pointer;
    }
    if (word === "[") {
      const count = +this.#take();
      this.#take();
      return { kind: "array", count, element: this.#listUntil("]", () => this.type())[0] };
    }
    if (word !== "{" && !(word === "<" && this.#accept("{")))
      this.#refuse(word === "<" ? "vector types" : `the type ${word}`);
    const fields = this.#listUntil("}", () => this.type());
    return { kind: "struct", fields, isPacked: word === "<" && this.#accept(">") };
  }

  value(type: Type): Value {
    if (startsExpression.test(this.#next)) return { type, kind: "expression", of: this.#operation(true) };
    const word = this.#take();
    if (word[0] === "%" || word[0] === "@")
      return { type, kind: word[0] === "%" ? "local" : "global", name: word.slice(1) };
    if (word === "undef" || word === "poison") return { type, kind: "undefined" };
    if (word === "null" || word === "zeroinitializer") return { type, kind: "zero" };
    if (type.kind === "int") return { type, kind: "int", value: BigInt({ true: 1, false: 0 }[word] ?? word) };
    if (type.kind === "float") return { type, kind: "float", bytes: bytesOfFloat(word, type.bits) };
    const byte = (value: number): Value => ({ type: int(8), kind: "int", value: BigInt(value) });
    if (word[0] === "c") return { type, kind: "aggregate", elements: [...bytesOfString(word.slice(1))].map(byte) };
    if (word === "<") this.#take();
    const elements = this.#listUntil(word === "[" ? "]" : "}", () => this.#operand());
    if (word === "<") this.#take();
    return { type, kind: "aggregate", elements };
  }

  #operand(alignments?: number[]): Value {
    const type = this.type();
    const attributes = this.#wordsBefore(startsValue);
    alignments?.push(attributes.includes("align") ? +attributes[attributes.indexOf("align") + 1] : 1);
    return this.value(type);
  }

  /** They end before `, align`, metadata or an index. */
  #operands(): Value[] {
    const operands = [this.#operand()];
    while (this.#accept(",") && startsType.test(this.#next)) operands.push(this.#operand());
    return operands;
  }

  #label(): string {
    this.#accept(",");
    this.#accept("label");
    return this.#take().slice(1);
  }

  #alignment(): number {
    return +this.#words[this.#words.lastIndexOf("align") + 1];
  }

  #operation(isConstant = false): Instruction {
    const op = this.#take();
    const base = { op, type: { kind: "void" }, flags: [], operands: [], labels: [], place: this.#place } as const;
    if (op === "ret" || op === "unreachable") return base;
    if (op === "br" && this.#next === "label") return { ...base, labels: [this.#label()] };
    const flags = this.#wordsBefore(isConstant ? /^\($/ : startsType);
    if (isConstant) this.#take();
    if (flags.includes("atomic")) this.#refuse("the standard library's atomics: use those of C++ AMP");
    return { ...base, flags, ...this.#details(op, isConstant) };
  }

  #details(op: string, isConstant: boolean): Partial<Instruction> {
    if (op === "getelementptr" || op === "alloca" || op === "load") {
      const element = this.type();
      const operands = this.#accept(",") && startsType.test(this.#next) ? this.#operands() : [];
      if (op === "alloca" && operands.length > 0) this.#refuse("an array whose length is not a constant");
      if (isConstant) this.#take();
      return { element, operands, type: op === "load" ? element : pointer, alignment: this.#alignment() };
    }
    if (casts.test(op)) {
      const operands = [this.#operand()];
      this.#take();
      const type = this.type();
      if (isConstant) this.#take();
      return { operands, type };
    }
    if (arithmetic.test(op)) {
      const left = this.#operand();
      this.#take();
      const right = isConstant ? this.#listUntil(")", () => this.#operand())[0] : this.value(left.type);
      return { operands: [left, right], type: op.endsWith("cmp") ? int(1) : left.type };
    }
    if (op === "call") return this.#call();
    if (op === "phi") return this.#phi();
    const operands = this.#operands();
    if (op === "br") return { operands, labels: [this.#label(), this.#label()] };
    if (op === "store") return { operands, alignment: this.#alignment() };
    if (op === "select" || op === "fneg" || op === "freeze") return { operands, type: operands.at(-1)!.type };
    if (op === "switch") {
      const labels = [this.#label()];
      this.#take();
      this.#listUntil("]", () => [operands.push(this.#operand()), labels.push(this.#label())]);
      return { operands, labels };
    }
    if (op !== "extractvalue" && op !== "insertvalue") this.#refuse(`LLVM's \`${op}\`, which this becomes`);
    const indices = this.#words
      .slice(this.#at)
      .filter((word) => /^\d+$/.test(word))
      .map(Number);
    const part = (type: Type, at: number) =>
      type.kind === "array" ? type.element : type.kind === "struct" ? type.fields[at] : type;
    return {
      operands,
      indices,
      type: op === "insertvalue" ? operands[0].type : indices.reduce(part, operands[0].type),
    };
  }

  #call(): Partial<Instruction> {
    const type = this.type();
    this.#skipGroup();
    const callee = this.#take();
    if (callee[0] !== "@") this.#refuse("a virtual function, or a pointer to a function");
    this.#take();
    const alignments: number[] = [];
    return {
      type,
      callee: callee.slice(1),
      alignments,
      operands: this.#listUntil(")", () => this.#operand(alignments)),
    };
  }

  #phi(): Partial<Instruction> {
    const [type, operands, labels] = [this.type(), [] as Value[], [] as string[]];
    for (; this.#accept("["); this.#accept(",")) {
      operands.push(this.value(type));
      labels.push(this.#label());
      this.#take();
    }
    return { type, operands, labels };
  }

  instruction(): Instruction {
    const result = this.#words[1] === "=" ? this.#words[(this.#at += 2) - 2].slice(1) : undefined;
    if (this.#next.endsWith("tail")) this.#take();
    return { ...this.#operation(), result };
  }

  global(): Global {
    const isTile = this.#words.join("").includes("addrspace(3)");
    const words = this.#wordsBefore(/^(global|constant)$/);
    const kind = this.#take() === "constant" ? "constant" : isTile ? "tile" : "variable";
    const type = this.type();
    return { kind, alignment: this.#alignment(), contents: words.includes("external") ? undefined : this.value(type) };
  }
}

/** They only tell the optimiser things. */
const hints = /^\s*(#dbg_|(tail )?call void @llvm\.(lifetime|assume|dbg|experimental\.noalias|invariant))/;

export function parseModule(text: string, debugInfo: DebugInfo): Module {
  const byName = (pattern: RegExp) => new Map([...text.matchAll(pattern)].map(([, name, rest]) => [name, rest]));
  const [types, globals] = [byName(/^(%.*) = type (.*)/gm), byName(/^@("[^"]*"|\S+) = (.*)/gm)];
  const functions = byName(/^define [^@]*@("[^"]*"|[^(]+)(\([^]*?)\n}/gm);
  const namedType = (name: string): Type => new Reader(types.get(name) ?? "", namedType).type();

  function definition(body: string): Definition {
    const [heading, ...lines] = body.replace(/\[\n[^\]]*\]/g, (cases) => cases.replaceAll("\n", "")).split("\n");
    const blocks: (Block & { instructions: Instruction[] })[] = [];
    for (const line of lines) {
      const label = /^("[^"]*"|\S+):/.exec(line)?.[1];
      if (label) blocks.push({ label, instructions: [] });
      if (label || line === "" || hints.test(line)) continue;
      const place = debugInfo.placeOf(/, !dbg (!\d+)/.exec(line)?.[1] ?? "");
      blocks.at(-1)!.instructions.push(new Reader(line, namedType, place).instruction());
    }
    return { parameters: [...heading.matchAll(/%(\w+)/g)].map(([, name]) => name), blocks };
  }

  return {
    definition: (name) => (functions.has(name) ? definition(functions.get(name)!) : undefined),
    global: (name) => (globals.has(name) ? new Reader(globals.get(name)!, namedType).global() : undefined),
  };
}
