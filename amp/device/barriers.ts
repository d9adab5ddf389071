/**
 * Finds a tile barrier that some threads of a tile may reach while others do not.
 *
 * A value varies if it comes from the thread's index or an atomic operation. A branch on such a value splits the tile until
 * its paths meet again, and all that is computed on the way, or chosen where they meet, varies too.
 */
import { Fault } from "../problems.ts";
import { instructionsOf, type Block, type Definition, type Instruction, type Value } from "./ir.ts";
import { isCopy, type Spaces } from "./spaces.ts";

export const isBarrier = ({ callee }: Instruction): boolean => callee === "kz_barrier";

const endOf = ({ instructions }: Block) => instructions.at(-1)!;

/** Paths that cannot be taken are left out. */
function successorsIn({ blocks }: Definition): Map<Block, Block[]> {
  const live = new Map(
    blocks.filter((block) => endOf(block).op !== "unreachable").map((block) => [block.label, block]),
  );
  return new Map(
    blocks.map((block) => [block, [...new Set(endOf(block).labels)].flatMap((label) => live.get(label) ?? [])]),
  );
}

/** For each block, the bits of those that every path from it to the end passes through, itself included. */
function postDominators(blocks: readonly Block[], successors: Map<Block, Block[]>): Map<Block, bigint> {
  const sets = new Map(blocks.map((block) => [block, -1n]));
  for (let hasChanged = true; hasChanged;) {
    hasChanged = false;
    for (let at = blocks.length - 1; at >= 0; at--) {
      const next = successors.get(blocks[at])!;
      const set =
        next.reduce((common, each) => common & sets.get(each)!, next.length > 0 ? -1n : 0n) | (1n << BigInt(at));
      hasChanged ||= set !== sets.get(blocks[at]);
      sets.set(blocks[at], set);
    }
  }
  return sets;
}

/** Throws a `Fault`. */
export function checkBarriers(kernel: Definition, spaces: Spaces): void {
  const { blocks } = kernel;
  const successors = successorsIn(kernel);
  const dominators = postDominators(blocks, successors);
  const bitOf = new Map(blocks.map((block, at) => [block, 1n << BigInt(at)]));
  const byResult = new Map(instructionsOf(kernel).map((each) => [each.result, each]));
  const varying = new Set<Instruction>();
  /** The variables in private memory that hold what varies. Undefined stands for any. */
  const memories = new Set<Instruction | undefined>();

  const definitionOf = (value: Value) => (value.kind === "local" ? byResult.get(value.name) : undefined);
  const varies = (value: Value) => varying.has(definitionOf(value)!);
  function variableAt(address: Value): Instruction | undefined {
    const made = definitionOf(address);
    return made?.op === "getelementptr" ? variableAt(made.operands[0]) : made?.op === "alloca" ? made : undefined;
  }
  const readsVarying = (address?: Value) =>
    address !== undefined &&
    spaces.of(address).includes("private") &&
    (variableAt(address) ? memories.has(variableAt(address)) || memories.has(undefined) : memories.size > 0);

  function split(branching: Block): void {
    const joins = dominators.get(branching)! & ~bitOf.get(branching)!;
    const apart = new Set(successors.get(branching));
    for (const block of apart) {
      if (joins > 0n && joins & bitOf.get(block)!) {
        for (const each of block.instructions) if (each.op === "phi") mark(each);
        continue;
      }
      const barrier = block.instructions.find(isBarrier);
      const { place = definitionOf(endOf(branching).operands[0])?.place } = endOf(branching);
      if (barrier) {
        const message = "not every thread of a tile is sure to reach this barrier";
        throw new Fault(barrier.place, message, place ? [[place, "the threads may part here"]] : []);
      }
      block.instructions.filter(({ op }) => op !== "alloca").forEach(mark);
      for (const next of successors.get(block)!) apart.add(next);
    }
  }

  function mark(instruction: Instruction): void {
    varying.add(instruction);
    const written =
      instruction.op === "store" ? instruction.operands[1] : isCopy(instruction) ? instruction.operands[0] : undefined;
    if (written && spaces.of(written).includes("private")) memories.add(variableAt(written));
  }

  const done = new Set<Block>();
  for (let known = -1; known < varying.size + done.size;) {
    known = varying.size + done.size;
    for (const block of blocks) {
      for (const each of block.instructions) {
        const read = each.op === "load" ? each.operands[0] : isCopy(each) ? each.operands[1] : undefined;
        if (
          /^kz_(local_id|global_id|atomic_)/.test(each.callee ?? "") ||
          each.operands.some(varies) ||
          readsVarying(read)
        )
          mark(each);
      }
      if (done.has(block) || successors.get(block)!.length < 2 || !varies(endOf(block).operands[0])) continue;
      done.add(block);
      split(block);
    }
  }
}
