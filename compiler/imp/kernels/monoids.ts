/** The forms in which the threads of a team hold and combine the partial results of an operator. */
import type { Definitions } from "../../core/definitions.ts";
import type { Operator, Prefix } from "../../core/ir.ts";
import { countsPerWord, isCounting } from "../../gpu/scans.ts";
import type { Expression } from "../code.ts";
import type { SequentialGenerator } from "../sequential.ts";
import { convert, infix, integer } from "../writer.ts";

export interface Monoid {
  readonly neutral: readonly Expression[];
  combine(left: readonly Expression[], right: readonly Expression[]): Expression[];
}

/** A stand-in for an operator within one tile. */
export interface Encoding extends Monoid {
  readonly isCounting: boolean;
  encode(values: readonly Expression[]): readonly Expression[];
  decode(partial: readonly Expression[]): readonly Expression[];
}

export const monoidOf = (g: SequentialGenerator, operator: Operator): Monoid => ({
  neutral: g.neutral(operator),
  combine: (left, right) => g.apply(operator, left, right),
});

const countBits = 32 / countsPerWord;

/** A tile has fewer than 2^16 elements, so two counts of its elements fit in 32 bits, whatever their type. */
export function encodingOf(g: SequentialGenerator, definitions: Definitions, prefix: Prefix): Encoding {
  const { operator } = prefix;
  if (!isCounting(definitions, prefix))
    return { ...monoidOf(g, operator), isCounting: false, encode: (values) => values, decode: (values) => values };
  const shiftOf = (count: number) => countBits * (count % countsPerWord);
  const words = Array.from({ length: Math.ceil(operator.neutral.length / countsPerWord) }, () => integer(0, "u32"));
  return {
    isCounting: true,
    neutral: words,
    combine: (left, right) => left.map((word, at) => g.w.define("counts", infix(word, "+", right[at]))),
    encode(values) {
      const packed = [...words];
      values.forEach((value, count) => {
        const word = Math.floor(count / countsPerWord);
        packed[word] = infix(packed[word], "+", infix(convert("u32", value), "<<", shiftOf(count)));
      });
      return packed;
    },
    decode: (packed) =>
      operator.neutral.map(({ element }, count) => {
        const shifted = infix(packed[Math.floor(count / countsPerWord)], ">>", shiftOf(count));
        return convert(element, infix(shifted, "&", 2 ** countBits - 1));
      }),
  };
}
