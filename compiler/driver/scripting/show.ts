/** A script's value in Futhark's notation, a piece at a time. */
import { streamed } from "../../testing/values.ts";
import { textPieces } from "../../testing/write-values.ts";
import { isTuple } from "../../types/types.ts";
import { elementOf, type Evaluator, mismatch, type ScriptValue } from "./evaluator.ts";

type Pieces = AsyncIterable<string> | Iterable<string>;

async function* listed(opening: string, separator: string, closing: string, items: Iterable<Pieces>) {
  let before = "";
  yield opening;
  for (const item of items) {
    yield before;
    yield* item;
    before = separator;
  }
  yield closing;
}

async function* rows(
  evaluator: Evaluator,
  array: ScriptValue,
  shape: number[],
  at: number[],
): AsyncIterable<string, void> {
  if (at.length === shape.length) return yield* showValue(evaluator, await evaluator.index(array, at));
  const items = Array.from({ length: shape[at.length] }, (_, index) => rows(evaluator, array, shape, [...at, index]));
  yield* listed("[", ", ", "]", items);
}

async function* variant(evaluator: Evaluator, variable: string, type: string, isNested: boolean) {
  const { server } = evaluator;
  const [name] = await server.send("variant", variable);
  const lines = await server.describe("variants", type);
  const below = [...lines.slice(lines.indexOf(name) + 1), ""];
  const payload = below
    .slice(
      0,
      below.findIndex((line) => !line.startsWith("- ")),
    )
    .map(() => server.fresh());
  await server.send("destruct", variable, ...payload);
  const values = await Promise.all(payload.map((part) => evaluator.adopt(part)));
  const [opening, closing] = isNested && values.length > 0 ? "()" : ["", ""];
  yield* listed(opening, " ", closing, [[`#${name}`], ...values.map((value) => showValue(evaluator, value, true))]);
}

export async function* showValue(
  evaluator: Evaluator,
  value: ScriptValue,
  isPayload = false,
): AsyncIterable<string, void> {
  const show = (part: ScriptValue) => showValue(evaluator, part);
  if (value.kind === "function") throw mismatch("a value", value);
  if (value.kind === "array") return yield* listed("[", ", ", "]", value.elements.map(show));
  const fields = await evaluator.fields(value);
  if (fields && isTuple({ fields })) return yield* listed("(", ", ", ")", [...fields.values()].map(show));
  if (fields) {
    const items = [...fields].map(([name, part]) => listed(`${name} = `, "", "", [show(part)]));
    return yield* listed("{", ", ", "}", items);
  }
  if (value.kind !== "variable" || elementOf(value.type)) {
    for (const piece of textPieces(streamed(await evaluator.data(value)))) yield piece.toString();
    return;
  }
  const kind = await evaluator.server.kind(value.type);
  if (kind === "sum") yield* variant(evaluator, value.name, value.type, isPayload);
  else if (kind === "array")
    yield* rows(evaluator, value, (await evaluator.server.send("shape", value.name)).map(Number), []);
  else yield `<a value of type ${value.type}>`;
}
