/** Builds ImpCode. */
import type { Origin } from "../core/ir.ts";
import { type PrimitiveName, resultType } from "../core/primitives.ts";
import { isFloat, type PrimitiveType } from "../syntax/primitive-types.ts";
import type { Argument, Code, Command, Element, Expression, Infix, LoopHint, Memory, Scalar } from "./code.ts";

/** A number stands for an integer constant. */
export type Operand = Expression | number;

export const integer = (value: number | bigint, type: PrimitiveType = "i64"): Expression => ({
  kind: "constant",
  type,
  value: BigInt(value),
});
export const truth = (value: boolean): Expression => ({ kind: "constant", type: "bool", value });
export const zero = (type: PrimitiveType): Expression => ({
  kind: "constant",
  type,
  value: type === "bool" ? false : isFloat(type) ? 0 : 0n,
});
export const word = (text: string): Argument => ({ kind: "word", text });

export const expression = (operand: Operand): Expression =>
  typeof operand === "number" ? integer(operand, "i32") : operand;
const valueOf = (operand: Expression) => (operand.kind === "constant" ? operand.value : undefined);
export const numberOf = (operand: Expression): number | undefined =>
  operand.kind === "constant" ? Number(operand.value) : undefined;

const tests = new Set<Infix>(["<", "<=", "==", "!=", "&&", "||"]);

export function infix(left: Operand, operator: Infix, right: Operand): Expression {
  const [a, b] = [expression(left), expression(right)];
  const [x, y] = [valueOf(a), valueOf(b)];
  const widest = a.type === "i64" || b.type === "i64" ? "i64" : a.kind === "constant" ? b.type : a.type;
  const type = tests.has(operator) ? "bool" : widest;
  if (typeof x === "bigint" && typeof y === "bigint") {
    const folded = { "+": x + y, "-": x - y, "*": x * y, "/": y === 0n ? undefined : x / y }[operator as string];
    if (folded !== undefined) return integer(folded, type);
  }
  const unit = { "+": 0n, "-": 0n, "*": 1n, "/": 1n, "&&": true }[operator as string];
  if (unit !== undefined && y === unit) return a;
  if (unit !== undefined && x === unit && operator !== "-" && operator !== "/") return b;
  return { kind: "infix", type, operator, args: [a, b] };
}

export const sum = (...terms: Operand[]): Expression =>
  terms.map(expression).reduce((all, term) => infix(all, "+", term));
export const product = (...factors: Operand[]): Expression =>
  factors.map(expression).reduce((all, factor) => infix(all, "*", factor), integer(1));
export const divideUp = (total: Operand, part: Operand): Expression =>
  infix(sum(total, infix(part, "-", 1)), "/", part);

export function primitive(name: PrimitiveName, ...args: Expression[]): Expression {
  const types = args.map(({ type }) => type);
  return { kind: "primitive", type: resultType(name, types), name, args };
}

export const convert = (type: PrimitiveType, value: Expression): Expression =>
  value.type === type ? value : { kind: "primitive", type, name: "convert", args: [value] };

export const bitcast = (type: PrimitiveType, value: Expression): Expression => ({
  kind: "primitive",
  type,
  name: "bitcast",
  args: [value],
});

export const call = (type: PrimitiveType, name: string, ...args: (Argument | number)[]): Expression => ({
  kind: "call",
  type,
  name,
  args: args.map(argument),
});

export const at = (memory: Memory, index: Operand): Element => ({ memory, index: expression(index) });
export const load = (element: Element, isVolatile = false): Expression => ({
  kind: "load",
  type: element.memory.element,
  isVolatile,
  ...element,
});
export const address = (element: Element, as?: PrimitiveType): Argument => ({ kind: "address", as, ...element });
export const reference = (to: Scalar | Memory): Argument => ({ kind: "reference", to });

const argument = (given: Argument | number): Argument => (typeof given === "number" ? expression(given) : given);

/** Makes identifiers from source names. The number at the end keeps them apart from each other and from keywords. */
export class Names {
  private readonly counts = new Map<string, number>();

  fresh(hint: string): string {
    const plain = hint.replace(/[^A-Za-z0-9]+/g, "_").replace(/^[_0-9]+|_+$/g, "") || "t";
    // C and OpenCL C have macros that end in a number too, such as `M_PI_2` and `CL_VERSION_1_2`.
    const stem = /^(M|CL)_/.test(plain) ? plain.toLowerCase() : plain;
    const count = (this.counts.get(stem) ?? 0) + 1;
    this.counts.set(stem, count);
    return `${stem}_${count}`;
  }
}

export class Writer {
  readonly names: Names;
  private commands: Command[] = [];

  constructor(names: Names) {
    this.names = names;
  }

  add(command: Command): void {
    this.commands.push(command);
  }

  collect(write: () => void): Code {
    const outer = this.commands;
    const inner: Command[] = (this.commands = []);
    write();
    this.commands = outer;
    return inner;
  }

  comesFrom(origin: Origin): void {
    if (this.commands.at(-1)?.kind === "origin") this.commands.pop();
    this.add({ kind: "origin", origin });
  }

  scalar(hint: string, type: PrimitiveType): Scalar {
    return { kind: "scalar", name: this.names.fresh(hint), type };
  }

  memory(hint: string, element: PrimitiveType, space: Memory["space"]): Memory {
    return { kind: "memory", name: this.names.fresh(hint || "array"), element, space };
  }

  /** Evaluates an expression now. */
  define(hint: string, value: Expression): Expression {
    if (value.kind === "constant") return value;
    const scalar = this.scalar(hint, value.type);
    this.add({ kind: "declare", scalar, value, isMutable: false });
    return scalar;
  }

  variable(hint: string, type: PrimitiveType, value?: Expression): Scalar {
    const scalar = this.scalar(hint, type);
    this.add({ kind: "declare", scalar, value, isMutable: true });
    return scalar;
  }

  /** See `Scalar.isSteady`. */
  steady(hint: string, value: Expression, isMutable = false): Scalar {
    const scalar = { ...this.scalar(hint, value.type), isSteady: true };
    this.add({ kind: "declare", scalar, value, isMutable });
    return scalar;
  }

  variables(hint: string, values: readonly Expression[]): Scalar[] {
    return values.map((value) => this.variable(hint, value.type, value));
  }

  assign(scalar: Scalar, value: Expression): void {
    if (scalar !== value) this.add({ kind: "assign", scalar, value });
  }

  /** All at once: the values may refer to the variables. */
  assignAll(scalars: readonly Scalar[], values: readonly Expression[]): void {
    const isSettled = (value: Expression, position: number) =>
      scalars.length === 1 || value === scalars[position] || (value.kind === "scalar" && !scalars.includes(value));
    const settled = values.map((value, position) => (isSettled(value, position) ? value : this.define("next", value)));
    scalars.forEach((scalar, position) => this.assign(scalar, settled[position]));
  }

  store(element: Element, value: Expression, isVolatile = false): void {
    this.add({ kind: "store", ...element, value, isVolatile });
  }

  privateArray(hint: string, element: PrimitiveType, length: number, contents?: readonly Expression[]): Memory {
    const memory = this.memory(hint, element, "private");
    this.add({ kind: "private", memory, length: Math.max(1, length), contents });
    return memory;
  }

  do(name: string, ...args: (Argument | number)[]): void {
    this.add({ kind: "do", name, args: args.map(argument) });
  }

  if(condition: Expression, ifTrue: () => void, ifFalse = () => {}): void {
    if (condition.kind === "constant") return condition.value ? ifTrue() : ifFalse();
    this.add({ kind: "if", condition, whenTrue: this.collect(ifTrue), whenFalse: this.collect(ifFalse) });
  }

  for(
    hint: string,
    options: { start?: Operand; end: Operand; step?: Operand | "double"; type?: PrimitiveType; hint?: LoopHint },
    write: (index: Scalar) => void,
  ): void {
    const { start = 0, step = 1 } = options;
    const end = expression(options.end);
    const index = this.scalar(hint, options.type ?? end.type);
    const next = step === "double" ? infix(index, "*", 2) : infix(index, "+", step);
    this.add({
      kind: "for",
      index,
      start: expression(start),
      end,
      next,
      hint: options.hint,
      body: this.collect(() => write(index)),
    });
  }

  unrolled(hint: string, count: number, write: (index: Expression) => void): void {
    if (count === 1) write(expression(0));
    else this.for(hint, { end: count, hint: "unroll" }, write);
  }

  while(condition: Expression, write: () => void): void {
    this.add({ kind: "while", condition, body: this.collect(write) });
  }
}
