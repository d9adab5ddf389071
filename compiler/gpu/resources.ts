/** What kernels need of the device. Extraction decides by these figures, and code generation keeps to them. */
import { is, type Operator } from "../core/ir.ts";
import { byteSize, isFloat } from "../syntax/primitive-types.ts";

export const mostThreads = 256;
export const sharedAlignment = 16;

/** Bytes per value in registers, and in the shared memory through which threads exchange them. */
export const operandBytes = ({ neutral }: Operator): number =>
  neutral.reduce((bytes, { element }) => bytes + Math.max(4, byteSize[element]), 0);

export const exchangeBytes = (operators: readonly Operator[]): number =>
  Math.max(sharedAlignment, ...operators.map((operator) => mostThreads * operandBytes(operator)));

/** How many neighbouring elements a thread combines by itself before the block combines the threads' results. */
export function elementsPerThread(operator: Operator): number {
  const bytes = operandBytes(operator);
  return bytes <= 8 ? 16 : bytes <= 32 ? 8 : bytes <= 64 ? 4 : 1;
}

/** Whether one compare-and-swap covers the operator's value. Any other needs a lock. */
export const hasHardwareAtomics = ({ neutral }: Operator): boolean =>
  neutral.length === 1 && byteSize[neutral[0].element] >= 4;

/** A tiled kernel's block is a square of threads with this side. */
export const tileThreads = 16;

const instructions = ["add", "min", "max", "and", "or", "xor"] as const;

/** The operation that an operator is, if GPUs have an atomic instruction for it. */
export function atomicInstruction({
  left: [a],
  right: [b],
  body,
}: Operator): (typeof instructions)[number] | undefined {
  const [only, ...others] = body.statements;
  if (!only || !is(only, "primitive") || others.length > 0 || body.results[0] !== only.results[0]) return undefined;
  const { name, args } = only.operation;
  const fits = args.includes(a) && args.includes(b) && (name === "add" || !isFloat(a.element));
  return fits ? instructions.find((each) => each === name) : undefined;
}
