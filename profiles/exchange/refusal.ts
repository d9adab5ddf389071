/** Why a file cannot be imported. */
import * as z from "zod/mini";

/** The message finishes the sentence "Cannot import FILE: …". */
export class Refusal extends Error {}

/** `place` is the path to the value in its file. */
export function parseAs<Value>(schema: z.ZodMiniType<Value>, value: unknown, ...place: PropertyKey[]): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const path = z.core.toDotPath([...place, ...parsed.error.issues[0].path]);
  throw new Refusal(`it is damaged (${path || "the whole"} is absent, or not what belongs there)`);
}
