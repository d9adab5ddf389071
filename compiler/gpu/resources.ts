/** What kernels need of the device. Extraction decides by these figures, and code generation keeps to them. */
import { is, type Operator, type Statement, type Type } from "../core/ir.ts";
import { type PlainOperation, plainOperation } from "../core/operators.ts";
import { writesOutside } from "../core/sweeps.ts";
import { someStatement } from "../core/traverse.ts";
import type { Backend } from "../program-map.ts";
import { byteSize, isFloat } from "../syntax/primitive-types.ts";

export const mostThreads = 256;
export const sharedAlignment = 16;
export const vectorBytes = 16;
export const cudaWarp = 32;

/** In a block. An OpenCL device may have warps of one thread. */
export const mostWarps = { cuda: mostThreads / cudaWarp, opencl: mostThreads };

/** What values take in registers, and in the shared memory through which warps exchange them. */
export const registerBytes = (values: readonly Type[]): number =>
  values.reduce((bytes, { element }) => bytes + Math.max(4, byteSize[element]), 0);

export const exchangeBytes = (backend: Backend, operators: readonly Operator[]): number =>
  Math.max(
    sharedAlignment,
    ...operators.map(({ neutral }) => mostWarps[backend === "cuda" ? backend : "opencl"] * registerBytes(neutral)),
  );

/** Whether one compare-and-swap covers the operator's value. Any other needs a lock. */
export const hasHardwareAtomics = ({ neutral }: Operator): boolean =>
  neutral.length === 1 && byteSize[neutral[0].element] >= 4;

/** A block that updates bins in shared memory under locks has a table of them there. */
export const sharedLocks = 1024;
export const sharedLockBytes = (statements: readonly Statement[]): number =>
  someStatement(
    statements,
    (each) =>
      is(each, "sweep") &&
      writesOutside([each], true).some(
        ({ operation: { operator, targets } }) =>
          operator && !hasHardwareAtomics(operator) && each.operation.targets.includes(targets[0]),
      ),
  )
    ? 4 * sharedLocks
    : 0;

/** A tiled kernel's block is a square of threads with this side. */
export const tileThreads = 16;

/** The operation that an operator is, if GPUs have an atomic instruction for it. */
export function atomicInstruction(operator: Operator): PlainOperation | undefined {
  const name = plainOperation(operator);
  return name === "add" || !isFloat(operator.neutral[0].element) ? name : undefined;
}

/** An array up to this size stays in registers or on a thread's stack. */
const mostPrivateBytes = 256;

/** Infinite for an array whose size is known only at run time. */
export const constantBytes = ({ shape, element }: Type): number =>
  shape.every((size) => size.kind === "constant")
    ? shape.reduce((all, size) => all * Number(size.value), byteSize[element])
    : Infinity;

export const isSmall = (array: Type): boolean => constantBytes(array) <= mostPrivateBytes;
