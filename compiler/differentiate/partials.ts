/** The derivatives of the scalar operations. One that is not listed, such as a comparison or `floor`, has none. */
import type { Builder } from "../core/builder.ts";
import { type Atom, constant, type Operation } from "../core/ir.ts";
import type { PrimitiveName } from "../core/primitives.ts";
import { isFloat, isInteger, type PrimitiveType } from "../syntax/primitive-types.ts";
import { masked, times, total, underMask, zero } from "./linear.ts";

type Primitive = Extract<Operation, { kind: "primitive" }>;

type Term = Atom | number;

/** Emits an operation. A number stands for a constant of the type that is being differentiated. */
type Emit = (name: Exclude<PrimitiveName, "convert" | "bitcast">, ...args: Term[]) => Atom;

/** How fast the result `r` changes with one of the arguments `x` and `y`. */
type Partial = (f: Emit, r: Atom, x: Atom, y: Atom) => Term;

type Table = { readonly [Name in PrimitiveName]?: readonly Partial[] };

const one: Partial = () => 1;
const square = (f: Emit, x: Atom) => f("mul", x, x);
const scaled =
  (factor: number, partial: Partial): Partial =>
  (f, ...values) =>
    f("mul", factor, partial(f, ...values));

const tan: Partial = (f, r) => f("add", 1, square(f, r));
const asin: Partial = (f, _, x) => f("rsqrt", f("sub", 1, square(f, x)));
const atan: Partial = (f, _, x) => f("div", 1, f("add", 1, square(f, x)));
const log: Partial = (f, _, x) => f("div", 1, x);
const erf: Partial = (f, _, x) => f("mul", 2 / Math.sqrt(Math.PI), f("exp", f("neg", square(f, x))));
const atan2: Partial[] = [
  (f, _, x, y) => f("div", y, f("add", square(f, x), square(f, y))),
  (f, _, x, y) => f("div", f("neg", x), f("add", square(f, x), square(f, y))),
];
const product: Partial[] = [(_f, _r, _x, y) => y, (_f, _r, x) => x];
const powerByBase: Partial = (f, _, x, y) => f("select", f("eq", y, 0), 0, f("mul", y, f("pow", x, f("sub", y, 1))));

/** The coefficients of `z⁻²`, `z⁻⁴` and so on in the asymptotic series of the digamma function. */
const digammaSeries = [1 / 12, -1 / 120, 1 / 252, -1 / 240, 1 / 132, -691 / 32760];
const digammaShift = 10;

/** Reflects small arguments, and shifts them up to where the series is accurate. */
function digamma(f: Emit, x: Atom): Atom {
  const isReflected = f("lt", x, 0.5);
  const y = f("select", isReflected, f("sub", 1, x), x);
  const z = f("add", y, digammaShift);
  const inverseSquare = f("div", 1, square(f, z));
  const tail = digammaSeries.reduceRight<Term>((sum, term) => f("mul", inverseSquare, f("add", term, sum)), 0);
  let sum = f("sub", f("sub", f("log", z), f("div", 0.5, z)), tail);
  for (let step = 0; step < digammaShift; step++) sum = f("sub", sum, f("div", 1, f("add", y, step)));
  return f("select", isReflected, f("sub", sum, f("div", Math.PI, f("tanpi", x))), sum);
}

const numbers: Table = {
  add: [one, one],
  sub: [one, () => -1],
  mul: product,
  neg: [() => -1],
  abs: [(f, _, x) => f("sgn", x)],
};

const floats: Table = {
  ...numbers,
  div: [(f, _r, _x, y) => f("div", 1, y), (f, r, _, y) => f("mul", f("neg", r), f("div", 1, y))],
  mod: [one, (f, _, x, y) => f("neg", f("trunc", f("div", x, y)))],
  pow: [powerByBase, (f, r, x) => f("select", f("le", x, 0), 0, f("mul", r, f("log", x)))],
  sqrt: [(f, r) => f("div", 0.5, r)],
  rsqrt: [(f, r, x) => f("div", f("mul", -0.5, r), x)],
  cbrt: [(f, r) => f("div", 1 / 3, square(f, r))],
  exp: [(_, r) => r],
  log: [log],
  log2: [scaled(Math.LOG2E, log)],
  log10: [scaled(Math.LOG10E, log)],
  log1p: [(f, _, x) => f("div", 1, f("add", 1, x))],
  sin: [(f, _, x) => f("cos", x)],
  cos: [(f, _, x) => f("neg", f("sin", x))],
  tan: [tan],
  sinpi: [(f, _, x) => f("mul", Math.PI, f("cospi", x))],
  cospi: [(f, _, x) => f("mul", -Math.PI, f("sinpi", x))],
  tanpi: [scaled(Math.PI, tan)],
  asin: [asin],
  acos: [scaled(-1, asin)],
  atan: [atan],
  asinpi: [scaled(1 / Math.PI, asin)],
  acospi: [scaled(-1 / Math.PI, asin)],
  atanpi: [scaled(1 / Math.PI, atan)],
  sinh: [(f, _, x) => f("cosh", x)],
  cosh: [(f, _, x) => f("sinh", x)],
  tanh: [(f, r) => f("sub", 1, square(f, r))],
  asinh: [(f, _, x) => f("div", 1, f("hypot", x, 1))],
  acosh: [(f, _, x) => f("rsqrt", f("sub", square(f, x), 1))],
  atanh: [(f, _, x) => f("div", 1, f("sub", 1, square(f, x)))],
  atan2,
  atan2pi: atan2.map((partial) => scaled(1 / Math.PI, partial)),
  hypot: [(f, r, x) => f("div", x, r), (f, r, _, y) => f("div", y, r)],
  gamma: [(f, r, x) => f("mul", r, digamma(f, x))],
  lgamma: [(f, _, x) => digamma(f, x)],
  erf: [erf],
  erfc: [scaled(-1, erf)],
  mad: [...product, one],
  fma: [...product, one],
  nextafter: [one],
  ldexp: [(f, _r, _x, y) => f("ldexp", 1, y)],
  copysign: [(f, r, x) => f("mul", f("sgn", x), f("sgn", r))],
};

const quotient = (name: "div" | "quot"): Partial[] => [
  (f, _r, _x, y) => f(name, 1, y),
  (f, r, _, y) => f("neg", f(name, r, y)),
];

/** The formulas for real numbers, in integer arithmetic. */
const integers: Table = {
  ...numbers,
  div: quotient("div"),
  quot: quotient("quot"),
  mod: [one],
  rem: [one],
  pow: [powerByBase],
  shl: [(f, _r, _x, y) => f("shl", 1, y)],
  not: [() => -1],
};

const booleans: Table = {
  not: [one],
  and: product,
  or: [(f, _r, _x, y) => f("not", y), (f, _, x) => f("not", x)],
};

const partialsOf = ({ name, args: [{ element }] }: Primitive): readonly Partial[] =>
  (isFloat(element) ? floats : isInteger(element) ? integers : booleans)[name] ?? [];

const isConversion = ({ name }: Primitive) => name === "convert" || name === "bitcast";

/** Its result is one of its last two arguments. */
const isChoice = ({ name }: Primitive) => name === "select" || name === "min" || name === "max";

/** The arguments on which the result depends smoothly. */
export function differentiableArguments(op: Primitive): readonly Atom[] {
  return isChoice(op) ? op.args.slice(-2) : isConversion(op) ? op.args : op.args.slice(0, partialsOf(op).length);
}

/** A tie goes to the first. */
const choosesFirst = (b: Builder, { name, args }: Primitive, result: Atom): Atom =>
  name === "select" ? args[0] : b.primitive("eq", result, args[0]);

function partialAt(b: Builder, op: Primitive, result: Atom, position: number): Atom {
  const atom = (term: Term) => (typeof term === "number" ? numberOf(b, result.element, term) : term);
  const emit: Emit = (name, ...args) => b.primitive(name, ...args.map(atom));
  return atom(partialsOf(op)[position](emit, result, op.args[0], op.args[1]));
}

const numberOf = (b: Builder, type: PrimitiveType, value: number): Atom =>
  b.convert(type, Number.isInteger(value) ? constant("i64", BigInt(value)) : constant("f64", value));

/** The tangent of the result, from those of the `differentiableArguments`. An absent one is zero. */
export function tangentOf(b: Builder, op: Primitive, result: Atom, tangents: readonly (Atom | undefined)[]): Atom {
  const [first = zero(result.element), second = zero(result.element)] = tangents;
  if (isChoice(op)) return b.primitive("select", choosesFirst(b, op, result), first, second);
  if (isConversion(op)) return b.operation(op.name, [first], result.element);
  const terms = tangents.flatMap((tangent, at) => (tangent ? [times(b, tangent, partialAt(b, op, result, at))] : []));
  return total(b, result.element, terms);
}

/** The share of the result's adjoint that goes to one of the `differentiableArguments`. */
export function adjointOf(b: Builder, op: Primitive, result: Atom, position: number, adjoint: Atom): Atom {
  if (isConversion(op)) return underMask(b, adjoint, (value) => b.operation(op.name, [value], op.args[0].element));
  if (!isChoice(op)) return underMask(b, adjoint, (value) => times(b, value, partialAt(b, op, result, position)));
  const isFirst = choosesFirst(b, op, result);
  return masked(b, position === 0 ? isFirst : b.primitive("not", isFirst), adjoint);
}
