/** Futhark's primitive types, shared by every stage of the compiler. */

export const signedTypes = ["i8", "i16", "i32", "i64"] as const;
export const unsignedTypes = ["u8", "u16", "u32", "u64"] as const;
export const floatTypes = ["f16", "f32", "f64"] as const;
export const primitiveTypes = [...signedTypes, ...unsignedTypes, ...floatTypes, "bool"] as const;

export type PrimitiveType = (typeof primitiveTypes)[number];

/** Integers are `bigint` within their type's range; floats are `number`, already rounded to their type. */
export type PrimitiveValue = bigint | number | boolean;

export const byteSize: Readonly<Record<PrimitiveType, number>> = {
  i8: 1,
  i16: 2,
  i32: 4,
  i64: 8,
  u8: 1,
  u16: 2,
  u32: 4,
  u64: 8,
  f16: 2,
  f32: 4,
  f64: 8,
  bool: 1,
};

export const isSigned = (type: PrimitiveType): boolean => type[0] === "i";
export const isUnsigned = (type: PrimitiveType): boolean => type[0] === "u";
export const isInteger = (type: PrimitiveType): boolean => isSigned(type) || isUnsigned(type);
export const isFloat = (type: PrimitiveType): boolean => type[0] === "f";
