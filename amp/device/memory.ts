/** Pointers and memory as OpenCL C. Memory is bytes, which each access looks at through a type that may alias any other. */
import { Fault } from "../problems.ts";
import { partsOf, sizeOf, type Value } from "./ir.ts";
import { grouped, type Code } from "./scalars.ts";
import { spaceNames, type Space } from "./spaces.ts";

/** With one space it is a pointer to bytes there. With several it is a tagged integer, as all are in memory. */
export interface Pointer {
  readonly code: Code;
  readonly spaces: readonly Space[];
}

const tagShift = 62;

export const pointerType = (spaces: readonly Space[]): string =>
  spaces.length === 1 ? `__${spaces[0]} uchar *` : "ulong";

export function tagged({ code, spaces }: Pointer): Code {
  if (spaces.length !== 1) return code;
  const tag = spaceNames.indexOf(spaces[0]);
  return `(ulong)(size_t)${grouped(code)}${tag ? ` | ${tag}ul << ${tagShift}` : ""}`;
}

const untagged = (code: Code, space: Space): Code =>
  `(${pointerType([space])})(size_t)${space === "global" ? grouped(code) : `((ulong)${grouped(code)} << 2 >> 2)`}`;

/** As a variable holds it that may point into `spaces`. */
export function convertPointer(pointer: Pointer, spaces: readonly Space[]): Code {
  if (spaces.length !== 1) return tagged(pointer);
  return pointer.spaces.length === 1 ? pointer.code : untagged(pointer.code, spaces[0]);
}

/** An expression that does `use` in whichever of the `allowed` spaces the pointer is. Nothing if it can be in none. */
export function inItsSpace(
  pointer: Pointer,
  allowed: readonly Space[],
  use: (space: Space, address: Code) => Code,
): Code | undefined {
  const cases = pointer.spaces.filter((space) => allowed.includes(space));
  const uses = cases.map((space) => use(space, grouped(convertPointer(pointer, [space]))));
  if (uses.length < 2) return uses.at(0);
  const test = (at: number) => `${grouped(pointer.code)} >> ${tagShift} == ${spaceNames.indexOf(cases[at])} ? `;
  return uses.map((code, at) => `${at + 1 < uses.length ? test(at) : ""}(${code})`).join(" : ");
}

export const advanced = (pointer: Pointer, bytes: Code): Pointer =>
  bytes === "0" ? pointer : { ...pointer, code: `${grouped(pointer.code)} + ${bytes}` };

export function bytesOfConstant(value: Value): Buffer {
  const { type } = value;
  const bytes = Buffer.alloc(sizeOf(type) + 8);
  if (value.kind === "int") bytes.writeBigInt64LE(BigInt.asIntN(64, value.value));
  else if (value.kind === "float") value.bytes.copy(bytes);
  else if (value.kind === "aggregate")
    partsOf(type).forEach(({ offset }, at) => bytesOfConstant(value.elements[at]).copy(bytes, offset));
  else if (value.kind !== "zero" && value.kind !== "undefined")
    throw new Fault(
      undefined,
      "a kernel cannot use a constant that holds addresses, as a class with virtual functions does",
    );
  return bytes.subarray(0, sizeOf(type));
}
