/** Divisions that a kernel can do in fewer instructions than in general, with the very same results. */
import { type Atom, isConstant } from "../../core/ir.ts";
import type { PrimitiveType } from "../../syntax/primitive-types.ts";
import type { Bindings } from "../bindings.ts";
import type { Expression } from "../code.ts";
import { call, infix, primitive, type Writer } from "../writer.ts";

/** Within these bounds on a divisor and on the quotient, no step of `kz_divide_by` underflows or overflows. */
const extremes: Partial<Record<PrimitiveType, number>> = { f32: 2 ** 48, f64: 2 ** 400 };

export class Divider {
  private readonly host: Writer;
  private readonly bindings: Bindings;
  private readonly hostValues: ReadonlySet<Atom>;
  private readonly reciprocals = new Map<Atom, Expression>();

  /** `hostValues` are the variables that the kernel gets from the host. */
  constructor(host: Writer, bindings: Bindings, hostValues: ReadonlySet<Atom>) {
    this.host = host;
    this.bindings = bindings;
    this.hostValues = hostValues;
  }

  quotient(x: Atom, y: Atom): Expression | undefined {
    const { bindings } = this;
    const type = x.element;
    const squared = isConstant(x, 1) && type === "f32" ? bindings.definitions.argumentsOf(y, "sqrt")?.[0] : undefined;
    if (squared && !this.hostValues.has(y)) return call(type, "kz_over_root", bindings.value(squared));
    const extreme = extremes[type];
    const isShift = y.kind === "constant" && Number.isInteger(Math.log2(Math.abs(Number(y.value))));
    if (!extreme || isShift || !(y.kind === "constant" || this.hostValues.has(y))) return undefined;
    const reciprocal = this.reciprocals.get(y) ?? this.reciprocal(bindings.value(y), extreme);
    this.reciprocals.set(y, reciprocal);
    return call(type, `kz_divide_by_${type}`, bindings.value(x), bindings.value(y), reciprocal);
  }

  private reciprocal(divisor: Expression, extreme: number): Expression {
    const number = (value: number): Expression => ({ kind: "constant", type: divisor.type, value });
    const size = primitive("abs", divisor);
    const isOrdinary = infix(primitive("lt", number(1 / extreme), size), "&&", primitive("lt", size, number(extreme)));
    return this.host.define(
      "reciprocal",
      primitive("select", isOrdinary, primitive("div", number(1), divisor), number(NaN)),
    );
  }
}
