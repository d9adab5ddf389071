/**
 * A contraction, such as a matrix product. A block of 16 by 16 threads computes a square tile of the result, and each
 * thread a smaller square in registers.
 *
 * The reduction goes in steps. For each, the block puts the operands of both sides in shared memory. The next step's
 * operands are fetched while this one's are combined, and go to a second buffer, so a step needs one barrier.
 */
import { type Atom, type Block, type Dimension, is, perOperator } from "../../core/ir.ts";
import { dependents } from "../../core/traverse.ts";
import type { Contraction } from "../../gpu/contraction.ts";
import { mostThreads, tileThreads } from "../../gpu/resources.ts";
import type { PrimitiveType } from "../../syntax/primitive-types.ts";
import type { Expression, Memory } from "../code.ts";
import { at, convert, expression, infix, integer, load, primitive, product, sum, zero } from "../writer.ts";
import { type ThreadGenerator, threadIndex } from "./thread.ts";

/** The operands that each thread fetches for each side in a step. */
const fetched = 4;
/** Keeps rows aligned for vector reads, and apart in the banks of shared memory. */
const padding = 4;

interface Side {
  readonly block: Block;
  readonly dimension: Dimension;
  readonly start: Expression;
  /** This thread's place along the side. */
  readonly thread: Expression;
  readonly tiles: readonly Memory[];
  readonly next: readonly Memory[];
  /** Whether neighbouring steps, and not neighbouring positions, are neighbours in memory. */
  readonly isAlongSteps: boolean;
}

export interface TileOptions {
  readonly contraction: Contraction;
  readonly dimensions: readonly Dimension[];
  /** Which tile this block has along each of the two dimensions. */
  readonly tile: readonly Expression[];
  readonly perThread: number;
  /** Makes room in shared memory, and gives the offset in bytes. */
  readonly reserve: (element: PrimitiveType, length: number) => Expression;
}

export function writeTile(
  g: ThreadGenerator,
  { contraction, dimensions, tile, perThread, reserve }: TileOptions,
): void {
  const { w, bindings } = g;
  const { sweep, combine } = contraction;
  const { index: stepIndex, reductions } = sweep.operation;
  const side = perThread * tileThreads;
  const depth = (fetched * mostThreads) / side;
  const rowLength = side + padding;
  g.statements(contraction.shared);
  const width = bindings.value(sweep.operation.width);

  const sides = contraction.sides.map((block, position): Side => {
    const steps: ReadonlySet<Atom> = dependents([stepIndex], block.statements);
    const tiles = block.results.map(({ element }) => w.memory("tile", element, "shared"));
    for (const memory of tiles)
      w.add({ kind: "shared", memory, offset: reserve(memory.element, 2 * depth * rowLength) });
    return {
      block,
      dimension: dimensions[position],
      start: w.define("start", product(tile[position], side)),
      thread: w.define("thread", infix(threadIndex, position === 0 ? "/" : "%", tileThreads)),
      tiles,
      next: block.results.map(({ element }) =>
        w.privateArray(
          "next",
          element,
          fetched,
          Array.from({ length: fetched }, () => zero(element)),
        ),
      ),
      isAlongSteps: block.statements.some(
        (each) => is(each, "index") && each.operation.indices.slice(-1).some((last) => steps.has(last)),
      ),
    };
  });

  /** A thread's positions come in runs of up to four, so that it reads each run of a tile as one vector. */
  const run = Math.min(4, perThread);
  const positionOf = ({ thread }: Side, own: Expression) =>
    sum(product(infix(own, "/", run), run * tileThreads), product(thread, run), infix(own, "%", run));

  const eachFetched = (write: (of: Side, slot: Expression, step: Expression, position: Expression) => void) => {
    for (const of of sides) {
      w.unrolled("slot", fetched, (slot) => {
        const fast = of.isAlongSteps ? depth : side;
        const within = w.define("within", infix(threadIndex, "%", fast));
        const across = w.define("across", sum(infix(threadIndex, "/", fast), infix(slot, "*", mostThreads / fast)));
        write(of, slot, ...(of.isAlongSteps ? ([within, across] as const) : ([across, within] as const)));
      });
    }
  };
  // Past the edge of the result a tile repeats its last position, so that every read is in bounds.
  const fetch = (first: Expression) =>
    eachFetched(({ block, dimension, start, next }, slot, step, position) => {
      const k = w.define(stepIndex.hint || "k", sum(first, step));
      const last = infix(bindings.value(dimension.width), "-", 1);
      bindings.bind(
        [stepIndex, dimension.index],
        [k, w.define(dimension.index.hint || "i", primitive("min", sum(start, position), last))],
      );
      w.if(infix(k, "<", width), () => {
        g.block(block);
        bindings.values(block.results).forEach((value, component) => w.store(at(next[component], slot), value));
      });
    });
  const cell = (memory: Memory, buffer: Expression, step: Expression, position: Expression) =>
    at(memory, sum(infix(sum(infix(buffer, "*", depth), step), "*", rowLength), position));
  const stash = (buffer: Expression) => {
    eachFetched(({ tiles, next }, slot, step, position) =>
      tiles.forEach((memory, component) =>
        w.store(cell(memory, buffer, step, position), load(at(next[component], slot))),
      ),
    );
    w.do("kz_barrier");
  };

  const totals = sweep.results.map(({ hint, element }) =>
    w.privateArray(hint || "total", element, perThread * perThread),
  );
  const eachResult = (write: (own: readonly Expression[], slot: Expression) => void) =>
    w.unrolled("row", perThread, (row) =>
      w.unrolled("column", perThread, (column) => write([row, column], sum(infix(row, "*", perThread), column))),
    );
  const neutral = reductions.flatMap((operator) => g.neutral(operator));
  eachResult((_, slot) => totals.forEach((memory, component) => w.store(at(memory, slot), neutral[component])));

  const combineStep = (buffer: Expression, step: Expression) => {
    const operands = sides.map((of) =>
      of.tiles.map((memory) => {
        const registers = w.privateArray("operand", memory.element, perThread);
        w.unrolled("own", perThread, (own) =>
          w.store(at(registers, own), load(cell(memory, buffer, step, positionOf(of, own)))),
        );
        return registers;
      }),
    );
    eachResult((own, slot) => {
      sides.forEach(({ block }, position) => {
        const values = operands[position].map((registers) => load(at(registers, own[position])));
        bindings.bind(
          block.results.filter((result) => result.kind === "variable"),
          values,
        );
      });
      g.block(combine);
      const [sofar, values] = [totals.map((memory) => load(at(memory, slot))), bindings.values(combine.results)].map(
        (all) => perOperator(reductions, all),
      );
      const next = reductions.flatMap((operator, position) => g.apply(operator, sofar[position], values[position]));
      totals.forEach((memory, component) => w.store(at(memory, slot), next[component]));
    });
  };

  fetch(integer(0));
  stash(expression(0));
  const buffer = w.variable("buffer", "i32", expression(0));
  const first = w.variable("first", "i64", integer(0));
  w.while(infix(sum(first, depth), "<", width), () => {
    w.assign(first, sum(first, depth));
    fetch(first);
    w.unrolled("step", depth, (step) => combineStep(buffer, step));
    w.assign(buffer, infix(1, "-", buffer));
    stash(buffer);
  });
  w.for("step", { end: w.define("left", convert("i32", infix(width, "-", first))) }, (step) =>
    combineStep(buffer, step),
  );

  eachResult((own, slot) => {
    const indices = sides.map((of, position) =>
      w.define(of.dimension.index.hint || "i", sum(of.start, positionOf(of, own[position]))),
    );
    const [rowExists, columnExists] = indices.map((index, position) =>
      infix(index, "<", bindings.value(dimensions[position].width)),
    );
    w.if(infix(rowExists, "&&", columnExists), () => {
      bindings.bind(
        dimensions.map(({ index }) => index),
        indices,
      );
      bindings.bind(
        sweep.results,
        totals.map((memory) => load(at(memory, slot))),
      );
      g.statements(contraction.finish);
    });
  });
}
