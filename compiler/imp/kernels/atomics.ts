/** Combining into memory that other threads combine into: by one instruction, by compare-and-swap, or under a lock. */
import type { Operator } from "../../core/ir.ts";
import { atomicInstruction, hasHardwareAtomics, sharedLocks } from "../../gpu/resources.ts";
import { byteSize, isFloat, type PrimitiveType } from "../../syntax/primitive-types.ts";
import type { Element, Expression, Memory } from "../code.ts";
import type { SequentialGenerator } from "../sequential.ts";
import { address, at, bitcast, call, convert, infix, integer, load, primitive, truth, type Writer } from "../writer.ts";
import type { ThreadGenerator } from "./thread.ts";

const lockCount = 1 << 16;

const bitsOf = (type: PrimitiveType): PrimitiveType => (byteSize[type] === 8 ? "u64" : "u32");
const reinterpret = (type: PrimitiveType, value: Expression) =>
  isFloat(type) || isFloat(value.type) ? bitcast(type, value) : convert(type, value);

export function combineAtomically(
  g: ThreadGenerator,
  operator: Operator,
  elements: readonly Element[],
  values: readonly Expression[],
): void {
  if (!hasHardwareAtomics(operator)) return underLock(g, operator, elements, values);
  const [[element], [value]] = [elements, values];
  const name = atomicInstruction(operator);
  const width = 8 * byteSize[value.type];
  // OpenCL's other 64-bit instructions are in an extension that many devices lack.
  if (!name || (g.host.backend === "opencl" && width === 64 && name !== "add"))
    return bySwapping(g, operator, element, value);
  if (isFloat(value.type))
    return g.w.do(`kz_atomic_add_${value.type}_${element.memory.space}`, address(element, value.type), value);
  const type = name === "min" || name === "max" ? value.type : bitsOf(value.type);
  g.w.do(`kz_atomic_${name}_${width}`, address(element, type), convert(type, value));
}

export function bySwapping(g: SequentialGenerator, operator: Operator, element: Element, value: Expression): void {
  const { w } = g;
  const bits = bitsOf(value.type);
  const width = 8 * byteSize[bits];
  const seen = w.variable("seen", bits, call(bits, `kz_atomic_read_${width}`, address(element, bits)));
  const isPending = w.variable("pending", "bool", truth(true));
  w.while(isPending, () => {
    const expected = w.define("expected", seen);
    const [next] = g.apply(operator, [reinterpret(value.type, expected)], [value]);
    const wanted = w.define("wanted", reinterpret(bits, next));
    w.if(infix(wanted, "!=", expected), () =>
      w.assign(seen, call(bits, `kz_compare_and_swap_${width}`, address(element, bits), expected, wanted)),
    );
    w.assign(isPending, infix(seen, "!=", expected));
  });
}

/** Every thread of the block must get here. */
export function openSharedLocks(w: Writer, offset: number): Memory {
  const memory = w.memory("locks", "u32", "shared");
  w.add({ kind: "shared", memory, offset: integer(offset) });
  w.for("lock", { start: call("i32", "kz_thread"), end: sharedLocks, step: call("i32", "kz_block_size") }, (lock) =>
    w.store(at(memory, lock), integer(0, "u32")),
  );
  w.do("kz_barrier");
  return memory;
}

/** The holder works inside the loop, so that threads which run in lockstep cannot starve it. */
function underLock(
  g: ThreadGenerator,
  operator: Operator,
  elements: readonly Element[],
  values: readonly Expression[],
): void {
  const { w } = g;
  const near = elements[0].memory.space === "shared" ? g.sharedLocks : undefined;
  const locks = near ?? (g.host.locks ??= g.host.zeroed("locks", "u32", integer(lockCount), "locks for a histogram"));
  const [count, fence] = near ? [sharedLocks, "kz_block_fence"] : [lockCount, "kz_fence"];
  const lock = address(at(locks, w.define("lock", infix(elements[0].index, "&", count - 1))), "u32");
  const isPending = w.variable("pending", "bool", truth(true));
  const failed = w.variable("failed", "bool", truth(false));
  w.while(isPending, () => {
    w.if(
      primitive(
        "eq",
        call("u32", "kz_compare_and_swap_32", lock, integer(0, "u32"), integer(1, "u32")),
        integer(0, "u32"),
      ),
      () => {
        w.do(fence);
        g.surviving(failed, () => {
          const next = g.apply(
            operator,
            elements.map((element) => load(element, true)),
            values,
          );
          elements.forEach((element, position) => w.store(element, next[position], true));
        });
        w.do(fence);
        w.do("kz_atomic_and_32", lock, integer(0, "u32"));
        w.assign(isPending, truth(false));
      },
    );
  });
  w.if(failed, () => g.leave());
}
