/** From types as they are written to types. */
import type * as ast from "../syntax/ast.ts";
import { fail, unlessFaulty } from "../syntax/diagnostics.ts";
import { open } from "./existentials.ts";
import { infer } from "./expressions.ts";
import type { Inference } from "./inference.ts";
import { plural } from "./mismatch.ts";
import { monomorphic, requireDistinct, type Bindings, type Scheme, type TypeConstructor } from "./scope.ts";
import { freeVariables, pairUp, substitute, witnessedBy } from "./traversal.ts";
import type { Lifting, Size, Type, TypeName, Uniqueness, Variable } from "./tree.ts";
import {
  anyPart,
  anyUnique,
  arrayOf,
  canAlias,
  exceeds,
  exists,
  inOrder,
  mapValues,
  named,
  none,
  numbered,
  scalars,
  sizeOf,
} from "./types.ts";
import { LocalType } from "./variables.ts";

export interface Annotation {
  /** An `exists` if any size is left open, as with `[]`. */
  readonly type: Type;
  readonly marks: Uniqueness;
  /** As declared by the names in it, which may be more than they need. */
  readonly lifting: Lifting;
}

export function elaborate(inference: Inference, written: ast.Type): Annotation {
  const hidden: Variable[] = [];
  const { type, marks, lifting } = new Elaborator(inference).type(written, hidden);
  return { type: exists(hidden, type), marks, lifting };
}

/** Leaves the open sizes of an annotation to inference. */
export const withInferredSizes = (inference: Inference, type: Type): Type =>
  open(type, ({ span }) => inference.sizeVariable(span, "this size"));

export const plainType = (type: Type, lifting: Lifting = "plain"): TypeConstructor => ({
  kind: "type",
  typeParameters: none,
  sizeParameters: none,
  order: none,
  type,
  lifting,
  marks: false,
});

export function bindTypeParameters(inference: Inference, written: readonly ast.TypeParameter[], layer: Bindings) {
  const typeParameters: TypeName[] = [];
  const sizeParameters: Variable[] = [];
  for (const kind of ["type", "size"]) {
    requireDistinct(
      written.filter((parameter) => parameter.kind === kind),
      "parameter",
    );
  }
  for (const parameter of written) {
    if (parameter.kind === "size") {
      sizeParameters.push(bindSize(inference, parameter, layer));
      continue;
    }
    const name = new LocalType(parameter.name, parameter.span, ++inference.time);
    name.lifting = parameter.lifting;
    layer.define("types", parameter, plainType(named(name), name.lifting));
    typeParameters.push(name);
  }
  return { typeParameters, sizeParameters };
}

export function bindSize(inference: Inference, { name, span }: ast.Identifier, layer: Bindings): Variable {
  const variable = inference.local(name, span);
  layer.defineValue(monomorphic(variable, scalars.i64));
  return variable;
}

/** Fails unless each size can be read from a value of the type. */
export function requireWitnesses(sizes: readonly Variable[], type: Type): void {
  const witnessed = sizes.length > 0 ? witnessedBy(type) : undefined;
  const size = sizes.find((variable) => !witnessed?.has(variable));
  if (!size) return;
  fail(size.span, `${size.name ? `the size \`${size.name}\`` : "this open size"} is not the size of any array here`, {
    notes: ["its value is read from an array at run time, and a function or a sum of sizes does not show it"],
  });
}

export function requireUsed(sizes: readonly Variable[], type: Type): void {
  const used = sizes.length > 0 ? freeVariables(type) : undefined;
  const size = sizes.find((variable) => !used?.has(variable));
  if (size)
    fail(size.span, `the size parameter \`${size.name}\` is not used in the type, so nothing can give it a value`);
}

/** A constructor is told from the others by one byte. */
const mostConstructors = 256;

const highest = (parts: readonly Annotation[], least: Lifting = "plain"): Lifting =>
  parts.reduce((most, { lifting }) => (exceeds(lifting, most) ? lifting : most), least);

/** Each method adds the sizes that its type leaves open to `hidden`. */
class Elaborator {
  private readonly inference: Inference;

  constructor(inference: Inference) {
    this.inference = inference;
  }

  type(written: ast.Type, hidden: Variable[]): Annotation {
    const { inference } = this;
    if (!inference.scope.isLenient) return this.soundType(written, hidden);
    const type = unlessFaulty(() => this.soundType(written, hidden));
    return type ?? { type: inference.anyType(written.span), marks: false, lifting: "plain" };
  }

  private soundType(written: ast.Type, hidden: Variable[]): Annotation {
    const each = (part: ast.Type) => this.type(part, hidden);
    switch (written.kind) {
      case "named":
        return this.application(written, hidden);
      case "array": {
        const size = this.size(written.dimension, hidden);
        const element = each(written.element);
        if (element.lifting !== "plain") {
          const danger = element.lifting === "full" ? "be a function" : "differ in size from one to the next";
          fail(written.element.span, `an array cannot have elements of this type, because they might ${danger}`);
        }
        return { type: arrayOf(size, element.type), marks: false, lifting: "plain" };
      }
      case "tuple":
        return record(numbered(written.elements.map(each)));
      case "record":
        return record(labelled(written.fields, "field", each));
      case "sum": {
        const constructors = labelled(written.constructors, "constructor", (payload) => payload.map(each));
        if (constructors.size > mostConstructors)
          fail(written.span, `a type can have at most ${mostConstructors} constructors`);
        const parts = [...constructors.values()].flat();
        return {
          type: { kind: "sum", constructors: mapValues(constructors, (payload) => payload.map(({ type }) => type)) },
          marks: parts.some(({ marks }) => anyUnique(marks)),
          lifting: highest(parts),
        };
      }
      case "function":
        return { type: this.function(written, hidden), marks: false, lifting: "full" };
      case "unique": {
        const { type, lifting } = each(written.type);
        if (!canAlias(type)) this.inference.warn(written.span, "`*` has no effect on a type without arrays");
        return { type, marks: true, lifting };
      }
      case "exists":
        requireDistinct(written.sizes, "size");
        return this.inference.scope.within((layer) => {
          const sizes = written.sizes.map((size) => bindSize(this.inference, size, layer));
          const inner = each(written.type);
          requireWitnesses(sizes, inner.type);
          hidden.push(...sizes);
          return { ...inner, lifting: highest([inner], "size") };
        });
    }
  }

  private size({ size, span }: ast.Dimension, hidden: Variable[]): Size {
    if (!size) return sizeOf(this.anonymous(span, hidden));
    const expression = infer(this.inference, size);
    this.inference.expect(scalars.i64, expression, { subject: "a size" });
    if (expression.kind !== "name" && expression.kind !== "literal") this.inference.annotatedSizes.push(expression);
    return expression;
  }

  private anonymous(span: ast.Type["span"], hidden: Variable[]): Variable {
    return hidden[hidden.push(this.inference.local("", span)) - 1];
  }

  /** An open size in the result is the function's to choose, unless only a later parameter has it. */
  private function(written: ast.Type & { kind: "function" }, hidden: Variable[]): Type {
    const names: ast.Identifier[] = [];
    for (let rest: ast.Type = written; rest.kind === "function"; rest = rest.result)
      if (rest.name) names.push(rest.name);
    requireDistinct(names, "parameter");
    const parameter = this.type(written.parameter, hidden);
    return this.inference.scope.within((layer) => {
      const variable = written.name && this.inference.local(written.name.name, written.name.span);
      if (variable) layer.defineValue(monomorphic(variable, parameter.type));
      const inner: Variable[] = [];
      const result = this.type(written.result, inner);
      const witnessed = inner.length > 0 ? witnessedBy(result.type) : undefined;
      hidden.push(...inner.filter((size) => !witnessed?.has(size)));
      return {
        kind: "function",
        name: variable?.isUsed ? variable : undefined,
        parameter: parameter.type,
        consumes: anyUnique(parameter.marks),
        result: exists(
          inner.filter((size) => witnessed?.has(size)),
          result.type,
        ),
        fresh: result.marks,
      };
    });
  }

  private application(written: ast.Type & { kind: "named" }, hidden: Variable[]): Annotation {
    const constructor = this.inference.scope.find("types", written.path);
    const name = () => written.path.map((part) => part.name).join(".");
    if (written.arguments.length !== constructor.order.length) {
      const wanted = plural(constructor.order.length, "argument");
      fail(written.span, `the type \`${name()}\` takes ${wanted}, but is given ${written.arguments.length}`);
    }
    const sizes: Size[] = [];
    const types: Annotation[] = [];
    for (const [position, argument] of written.arguments.entries()) {
      const wanted = constructor.order[position];
      if ((argument.kind === "dimension") !== (wanted === "size")) {
        const hint = wanted === "size" ? "a size in brackets" : "a type; an array type needs parentheses here";
        fail(argument.span, `argument ${position + 1} of \`${name()}\` must be ${hint}`);
      }
      if (argument.kind === "dimension") sizes.push(this.size(argument, hidden));
      else types.push(this.type(argument, hidden));
    }
    const typeArguments = types.map(({ type }) => type);
    const type = open(applyType(constructor, sizes, typeArguments), () => this.anonymous(written.span, hidden));
    if (highest(types) !== "plain") {
      anyPart(type, (part) => {
        if (part.kind === "array")
          this.inference.expectLifting(part.element, written.span, "plain", "an array element");
        return false;
      });
    }
    return { type, marks: constructor.marks, lifting: highest(types, constructor.lifting) };
  }
}

export const applyType = (scheme: Scheme, sizes: readonly Size[], types: readonly Type[]): Type =>
  sizes.length + types.length === 0
    ? scheme.type
    : substitute(scheme.type, pairUp(scheme.sizeParameters, sizes), pairUp(scheme.typeParameters, types));

function labelled<A, B>(fields: readonly ast.Field<A>[], noun: string, convert: (value: A) => B): Map<string, B> {
  requireDistinct(
    fields.map(({ field }) => field),
    noun,
  );
  return inOrder(fields.map(({ field, value }) => [field.name, convert(value)]));
}

function record(fields: ReadonlyMap<string, Annotation>): Annotation {
  const marks = mapValues(fields, (field) => field.marks);
  return {
    type: { kind: "record", fields: mapValues(fields, ({ type }) => type) },
    marks: anyUnique(marks) && marks,
    lifting: highest([...fields.values()]),
  };
}

/** A type abbreviation. Without `lifting`, as after `with`, it is as lifted as it needs to be. */
export function checkAbbreviation(
  inference: Inference,
  parameters: readonly ast.TypeParameter[],
  written: ast.Type,
  declared?: Lifting,
): TypeConstructor {
  return inference.scope.within((layer) => {
    const bound = bindTypeParameters(inference, parameters, layer);
    const annotation = elaborate(inference, written);
    const type = inference.conclude().type(annotation.type);
    if (type.kind === "exists") requireWitnesses(type.sizes, type.type);
    requireUsed(bound.sizeParameters, type);
    const needed = highest([annotation], type.kind === "exists" ? "size" : "plain");
    if (declared && exceeds(needed, declared)) {
      const [danger, keyword] = needed === "full" ? ["hold a function", "type^"] : ["hide a size", "type~"];
      fail(written.span, `this type may ${danger}, so it must be declared with \`${keyword}\``, {
        notes: type.kind === "exists" ? ["or give it a size parameter, as in `type row [n] = [n]f32`"] : [],
      });
    }
    const order = parameters.map(({ kind }) => kind);
    return { kind: "type", ...bound, order, type, marks: annotation.marks, lifting: declared ?? needed };
  });
}
