/** Source types with their parameters and abstract types resolved, as trees that match their values leaf by leaf. */
import type { PrimitiveType } from "../syntax/primitive-types.ts";
import type { AbstractType, Size, Type } from "../types/tree.ts";
import { type Bound, Frame } from "./frames.ts";
import { isRecord, leavesOf, mapLeaves, tagField, tagType, type Tree, tuple, unit } from "./values.ts";

/** A size that has not been evaluated. */
export interface Dimension {
  readonly kind: "dimension";
  readonly size: Size;
  readonly frame: Frame;
}

/** The type of one atom. */
export interface Slot {
  readonly kind: "slot";
  readonly element: PrimitiveType;
  readonly dimensions: readonly Dimension[];
}

/** The type of a function or accumulator, which exists only during lowering. */
export interface Static {
  readonly kind: "static";
  /** What applying it gives. */
  readonly result: () => Layout;
}

export type Layout = Tree<Slot | Static>;

const scalarSlot = (element: PrimitiveType): Slot => ({ kind: "slot", element, dimensions: [] });

const accumulator: Static = { kind: "static", result: () => accumulator };

export const isDimension = (bound: Bound): bound is Dimension => "kind" in bound && bound.kind === "dimension";

/** Looks through a name that stands for another size. */
export function dimensionOf(size: Size, frame: Frame): Dimension {
  const bound = size.kind === "name" ? frame.lookUp(size.variable) : undefined;
  return bound && isDimension(bound) ? bound : { kind: "dimension", size, frame };
}

export function layoutOf(type: Type, frame: Frame): Layout {
  switch (type.kind) {
    case "primitive":
      return scalarSlot(type.name);
    case "array": {
      const outer = dimensionOf(type.size, frame);
      return mapDimensions(layoutOf(type.element, frame), (inner) => [outer, ...inner]);
    }
    case "record": {
      const fields = new Map<string, Layout>();
      for (const [name, part] of type.fields) fields.set(name, layoutOf(part, frame));
      return fields.size > 0 ? fields : scalarSlot(unit.element);
    }
    case "sum": {
      const fields = new Map<string, Layout>([[tagField, scalarSlot(tagType(type.constructors.size))]]);
      for (const [name, payload] of type.constructors) {
        fields.set(name, tuple(payload.map((part) => layoutOf(part, frame))));
      }
      return fields;
    }
    case "function":
      return { kind: "static", result: () => layoutOf(type.result, frame) };
    case "parameter":
      return frame.lookUpType(type.name);
    case "abstract":
      return abstractLayout(type, frame);
    case "exists": {
      const inside = frame.child();
      inside.hidesSizes = true;
      return layoutOf(type.type, inside);
    }
  }
}

function abstractLayout({ name, typeArguments, sizeArguments }: AbstractType, frame: Frame): Layout {
  const resolved = frame.instance.type(name);
  if (typeof resolved === "string") return accumulator;
  const { typeParameters, sizeParameters, type } = resolved.definition;
  const inside = new Frame(resolved.instance, frame.definition, frame.caller);
  typeParameters.forEach((parameter, at) => inside.bindType(parameter, layoutOf(typeArguments[at], frame)));
  sizeParameters.forEach((parameter, at) => inside.bind(parameter, dimensionOf(sizeArguments[at], frame)));
  return layoutOf(type, inside);
}

export const mapDimensions = (layout: Layout, change: (dimensions: readonly Dimension[]) => Dimension[]): Layout =>
  mapLeaves<Slot | Static, Slot | Static>(layout, (leaf) =>
    leaf.kind === "slot" ? { kind: "slot", element: leaf.element, dimensions: change(leaf.dimensions) } : leaf,
  );

export const rowLayout = (array: Layout): Layout => mapDimensions(array, (dimensions) => dimensions.slice(1));

/** One for each of a value's `atomsOf`. */
export const slotsOf = (layout: Layout): Slot[] => leavesOf(layout).filter((leaf) => leaf.kind === "slot");

/** What a function gives after that many arguments. */
export function resultLayout(layout: Layout, count: number): Layout {
  if (count === 0) return layout;
  if (isRecord(layout) || layout.kind !== "static") throw new Error("expected a function type");
  return resultLayout(layout.result(), count - 1);
}
