/**
 * A GPU updates 32 or 64 bits atomically. So bins that hold a small type, or a tuple of at most 64 bits, are packed
 * into one word each while a histogram is counted, and need no locks.
 */
import type { Builder } from "../core/builder.ts";
import { asArray, type Atom, constant, is, type Statement, type Variable } from "../core/ir.ts";
import type { PlainOperation } from "../core/operators.ts";
import { Rewriter } from "../core/rewrite.ts";
import { writeArray } from "../core/sweeps.ts";
import { byteSize, isFloat, isInteger, isUnsigned, type PrimitiveType } from "../syntax/primitive-types.ts";
import { bytesOfBin, type Histogram, histogramsOf } from "./bin-copies.ts";
import type { Host } from "./host.ts";
import { enter, makeNest, type Nest, widthsOf } from "./nest.ts";
import { atomicInstruction, hasHardwareAtomics } from "./resources.ts";

const unsigned = (bytes: number): PrimitiveType =>
  bytes === 1 ? "u8" : bytes === 2 ? "u16" : bytes <= 4 ? "u32" : "u64";

/** `run` gets the nest with its bins packed, if any can be. */
export function withPackedBins(host: Host, nest: Nest, run: (nest: Nest) => readonly Atom[]): readonly Atom[] {
  const { b, extraction } = host;
  const histogram = histogramsOf(nest).find(
    ({ operator }) => !hasHardwareAtomics(operator) && bytesOfBin(operator) <= 8,
  );
  if (!histogram) return run(nest);
  host.remark("each bin is packed into one word, which is updated without a lock");
  const { targets } = histogram;
  const { shape } = targets[0];
  const packer = new Packer(b, histogram);
  const read = (indices: Atom[]) => [packer.pack(targets.map((target) => b.index(target, indices)))];
  const words = b.name(asArray(extraction.emit(() => b.tabulate(shape, read))[0]), "packed_bins");
  packer.words = words;
  const others = nest.targets.filter((target) => !targets.includes(target));
  const packed = makeNest(b, widthsOf(nest), [...others, words], (indices) =>
    enter(packer, nest, indices).block(nest.body),
  );
  const results = withPackedBins(host, packed, run);
  const counted = results[others.length];
  const updated = targets.map((target, at) => {
    const part = () => b.tabulate(shape, (indices) => [packer.unpack(b.index(counted, indices))[at]])[0];
    return extraction.emit(() => [writeArray(b, target, [], part())])[0];
  });
  return [
    ...nest.targets.map((target) => updated[targets.indexOf(target)] ?? results[others.indexOf(target)]),
    ...results.slice(others.length + 1),
  ];
}

class Packer extends Rewriter {
  words: Variable | undefined;
  private readonly histogram: Histogram;
  private readonly types: readonly PrimitiveType[];
  private readonly word: PrimitiveType;
  /** A small integer's sum, extremes and bitwise operations are those of the wider integer, cut down again. */
  private readonly instruction: PlainOperation | undefined;

  constructor(b: Builder, histogram: Histogram) {
    super(b);
    const { operator } = histogram;
    this.histogram = histogram;
    this.types = operator.neutral.map(({ element }) => element);
    const [first] = this.types;
    this.instruction = this.types.length === 1 && !isFloat(first) ? atomicInstruction(operator) : undefined;
    this.word =
      this.instruction && isInteger(first) && !isUnsigned(first) ? "i32" : unsigned(Math.max(4, bytesOfBin(operator)));
  }

  private shiftOf(position: number): Atom {
    const bytes = this.types.slice(0, position).reduce((sum, type) => sum + byteSize[type], 0);
    return constant(this.word, BigInt(8 * bytes));
  }

  pack(values: readonly Atom[]): Atom {
    const { b, word } = this;
    if (this.instruction) return b.convert(word, values[0]);
    const fields = values.map((value, at) => {
      const bits = b.operation(
        isFloat(value.element) ? "bitcast" : "convert",
        [value],
        unsigned(byteSize[value.element]),
      );
      return b.primitive("shl", b.convert(word, bits), this.shiftOf(at));
    });
    return fields.reduce((all, field) => b.primitive("or", all, field));
  }

  unpack(word: Atom): Atom[] {
    const { b } = this;
    return this.types.map((type, at) => {
      const bits = b.convert(unsigned(byteSize[type]), b.primitive("shr", word, this.shiftOf(at)));
      return b.operation(isFloat(type) ? "bitcast" : "convert", [bits], type);
    });
  }

  protected override rewrite(statement: Statement): readonly Atom[] {
    const { b, words, instruction } = this;
    const { targets, operator } = this.histogram;
    if (!is(statement, "accumulate") || statement.operation.targets[0] !== targets[0] || !words)
      return this.copy(statement);
    const { indices, values } = statement.operation;
    const onWords = b.operator([this.pack(operator.neutral)], true, ([x], [y]) => [
      instruction ? b.primitive(instruction, x, y) : this.pack(this.apply(operator, this.unpack(x), this.unpack(y))),
    ]);
    b.accumulate([words], this.atoms(indices), [this.pack(this.atoms(values))], onWords);
    return [];
  }
}
