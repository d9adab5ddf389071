/** What each instruction computes, as OpenCL C. */
import { partsOf, type Instruction, type Type, type Value } from "./ir.ts";
import { intrinsic, libraryFunction } from "./library.ts";
import { advanced, inItsSpace } from "./memory.ts";
import { leavesOf, writable, type Operands } from "./operands.ts";
import { grouped, scalarType, type Code } from "./scalars.ts";
import type { Space } from "./spaces.ts";

/** The position of the first leaf of the part that the indices lead to. */
function firstLeaf(type: Type, [index, ...rest]: readonly number[]): number {
  if (index === undefined) return 0;
  const parts = partsOf(type);
  return parts.slice(0, index).flatMap((part) => leavesOf(part.type)).length + firstLeaf(parts[index].type, rest);
}

/** What each atomic operation makes of `old`. */
const updates: Readonly<Record<string, Code>> = {
  add: "(uint)old + a",
  sub: "(uint)old - a",
  and: "old & a",
  or: "old | a",
  xor: "old ^ a",
  max: "old > a ? old : a",
  min: "old < a ? old : a",
  xchg: "a",
  cmpxchg: "old == a ? b : old",
};

/** No device has atomic operations on a thread's own memory, which needs none. */
function atomic(callee: string, place: Value, operands: readonly Code[], values: Operands): Code {
  const [, sign, operation] = /^kz_atomic_(u?)(\w+)/.exec(callee)!;
  const type = `${sign}int`;
  function use(space: Space, address: Code): Code {
    const name = space === "private" ? `${callee}_alone` : callee;
    const parameters = [`volatile __private ${type} *place`, ...operands.map((_, at) => `${type} ${"ab"[at]}`)];
    const body = `${type} old = *place; *place = ${updates[operation]}; return old;`;
    if (space === "private")
      values.declarations.add(`KZ_FUNCTION ${type} ${name}(${parameters.join(", ")}) { ${body} }`);
    return `${name}((volatile __${space} ${type} *)${address}, ${operands.map((code) => `(${type})${grouped(code)}`).join(", ")})`;
  }
  return (
    inItsSpace(values.pointer(place), writable, use) ?? values.refuse("an atomic operation cannot change a constant")
  );
}

function call(instruction: Instruction, values: Operands): Code[] {
  const { callee = "", type, operands } = instruction;
  const codes = operands.map((operand) => values.leaves(operand)[0]);
  const known = libraryFunction(instruction);
  if (known) {
    const types = operands.map((operand) => scalarType(operand.type));
    values.declarations.add(`KZ_DECLARE(${scalarType(type)} ${known}(${types.join(", ")}))`);
    return [`${known}(${codes.map((code, at) => `(${types[at]})${grouped(code)}`).join(", ")})`];
  }
  if (callee.startsWith("kz_atomic_")) return [atomic(callee, operands[0], codes.slice(1), values)];
  if (/^kz_(\w+_id|barrier|fence)$/.test(callee))
    return [`${type.kind === "int" ? "(int)" : ""}${callee}(${codes.join(", ")})`];
  const reason = callee.startsWith("llvm.")
    ? `a kernel cannot use ${callee}, which this becomes`
    : "a kernel can call only functions that are defined in the same source file or its headers, and are not recursive";
  return intrinsic(instruction, codes) ?? values.refuse(reason);
}

/** The leaves of `result`. */
export function compute(instruction: Instruction, result: Value, values: Operands): Code[] {
  const { op, type, operands, alignment = 1, indices = [] } = instruction;
  const [first, second] = operands;
  if (op === "call" || op === "frem") return call(instruction, values);
  if (op === "load") return values.released(values.accessLeaves(first, type, alignment), result);
  if (op === "freeze") return values.converted(first, result);
  if (op === "insertvalue")
    return values
      .leaves(first)
      .toSpliced(firstLeaf(type, indices), leavesOf(second.type).length, ...values.held(second));
  if (op === "extractvalue")
    return values.released(values.leaves(first).splice(firstLeaf(first.type, indices), leavesOf(type).length), result);
  if (op === "select") {
    const [[condition], yes, no] = operands.map((operand) => values.converted(operand, result).map(grouped));
    return yes.map((code, at) => `${condition} ? ${code} : ${no[at]}`);
  }
  return values.operation(instruction, result);
}

/** The loop for a `memcpy`, `memmove` or `memset`. */
export function copyLoop(
  { callee = "", operands: [to, from, length], alignments = [] }: Instruction,
  values: Operands,
): string {
  const fills = callee.includes("memset");
  const isWhole =
    length.kind === "int" && length.value % 4n === 0n && alignments[0] >= 4 && (fills || alignments[1] >= 4);
  const [step, bytes] = [isWhole ? 4 : 1, grouped(values.leaves(length)[0])];
  const type: Type = { kind: "int", bits: 8 * step };
  const goesDown = callee.includes("memmove") && `(${values.held(to)[0]}) > (${values.held(from)[0]})`;
  const at = goesDown ? `(${goesDown} ? ${bytes} - ${step} - kz_at : kz_at)` : "kz_at";
  const value = fills
    ? `(uchar)${grouped(values.leaves(from)[0])} * 0x01010101u`
    : values.access(advanced(values.pointer(from), at), type, step);
  const store = values.access(advanced(values.pointer(to), at), type, step, grouped(value));
  return `for (long kz_at = 0; kz_at < ${bytes}; kz_at += ${step}) ${store};`;
}
