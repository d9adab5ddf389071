/** The pieces of generated programs: sizes, types, and terms, which are text with typed holes filled in. */

/** `most` bounds the size, given the entry point's own sizes. */
export const size = (text, most, parts = {}) => ({ text, most, ...parts });
export const constantSize = (count) => size(`${count}`, () => count, { count });
export const sum = (a, b) => size(`(${a.text} + ${b.text})`, (at) => a.most(at) + b.most(at), { addends: [a, b] });
export const product = (a, b) => size(`(${a.text} * ${b.text})`, (at) => a.most(at) * b.most(at), { factors: [a, b] });

export const scalar = (text) => ({ kind: text === "bool" ? "bool" : "integer", text, sizes: [] });
export const pair = (a, b) => ({
  kind: "pair",
  text: `(${a.text}, ${b.text})`,
  parts: [a, b],
  sizes: [...a.sizes, ...b.sizes],
});
export const array = (length, row) => ({
  kind: "array",
  text: `[${length.text}]${row.text}`,
  length,
  row,
  sizes: [length, ...row.sizes],
});

export const [i32, i64, bool] = ["i32", "i64", "bool"].map(scalar);

export function zero(type) {
  if (type.kind === "array") return `(replicate ${type.length.text} ${zero(type.row)})`;
  if (type.kind === "pair") return `(${type.parts.map(zero).join(", ")})`;
  return type.kind === "bool" ? "false" : `0${type.text}`;
}

/** A template's holes take terms, strings, and types or sizes. */
export const code = (strings, ...holes) =>
  strings
    .flatMap((text, at) => [text, holes[at] ?? ""])
    .flat()
    .map((part) => part.text ?? part);

/** A term without a type is a statement. `repeats` are the sizes whose product says how often it is evaluated. */
export const term = (type, parts, repeats = []) => ({ type, parts, repeats });

const isTerm = (part) => typeof part === "object";

export const textOf = (part) => (isTerm(part) ? part.parts.map(textOf).join("") : `${part}`);

const within = (whole) => whole.parts.filter(isTerm).flatMap((part) => [part, ...within(part)]);

/** Roughly how many steps the interpreter takes. */
export const costOf = (whole, sizes) =>
  within(whole).reduce(
    (cost, { type, repeats }) =>
      cost + [...repeats, ...(type?.sizes ?? [])].reduce((count, { most }) => count * Math.max(most(sizes), 1), 1),
    0,
  );

const replaced = (part, old, given) =>
  part === old
    ? given
    : isTerm(part)
      ? { ...part, parts: part.parts.map((inner) => replaced(inner, old, given)) }
      : part;

/** Copies with one part made smaller, the largest gain first. Some use a name that is no longer bound. */
export function smallerTerms(whole) {
  const changes = within(whole).flatMap((old) => {
    if (!old.type) return [[old, ""]];
    const alike = within(old).filter(({ type }) => type?.text === old.type.text);
    return [term(old.type, [zero(old.type)]), ...alike.slice(0, 3)].map((given) => [old, given]);
  });
  const gain = ([old, given]) => textOf(old).length - textOf(given).length;
  return changes
    .filter((change) => gain(change) > 0)
    .sort((a, b) => gain(b) - gain(a))
    .map(([old, given]) => replaced(whole, old, given));
}
