/** Damaged copies of valid text. */
import * as fc from "fast-check";

/** Each sample is a list of pieces, of which some are dropped, repeated, swapped, or replaced by one of `strangers`. */
export function mutationsOf(samples, strangers) {
  const place = fc.noBias(fc.nat());
  const edit = fc.tuple(fc.constantFrom("drop", "insert", "replace", "borrow", "swap", "cut"), place, place, strangers);
  return fc.tuple(fc.noBias(fc.constantFrom(...samples)), fc.array(edit, { maxLength: 3 })).map(([sample, edits]) => {
    const pieces = [...sample];
    for (const [kind, first, second, stranger] of edits) {
      const [at, other] = [first, second].map((place) => place % (pieces.length || 1));
      if (kind === "drop") pieces.splice(at, 1);
      else if (kind === "insert") pieces.splice(at, 0, stranger);
      else if (kind === "cut") pieces.length = at;
      else if (kind === "swap") [pieces[at], pieces[other]] = [pieces[other], pieces[at]];
      else pieces[at] = kind === "borrow" ? pieces[other] : stranger;
    }
    return pieces.join("");
  });
}
