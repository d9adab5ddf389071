/** Damaged copies of valid bytes and JSON, and a loop that offers them to a reader. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { rounds } from "./settings.ts";

const place = fc.noBias(fc.nat());
const pick = (choices) => fc.noBias(fc.constantFrom(...choices));
const edits = (edit) => fc.array(edit, { minLength: 1, maxLength: 3 });

const oddWords = [
  "00",
  "ff",
  "7f",
  "0a",
  "ffffffff",
  "ffffff7f",
  "00000080",
  "00000001",
  "ffffffffffffff7f",
  "0000000000000000",
];

/** Half of the edits fall among the first `headBytes`. */
export function damagedBytes(samples, headBytes = 128) {
  const edit = fc.tuple(pick(["set", "set", "flip", "flip", "drop", "borrow", "cut"]), place, place, pick(oddWords));
  return fc.tuple(pick(samples), edits(edit)).map(([sample, edits]) =>
    edits.reduce((bytes, [kind, first, second, word]) => {
      const at = first % (Math.min(bytes.length, second % 2 ? headBytes : Infinity) || 1);
      if (kind === "cut") return bytes.subarray(0, at);
      if (kind === "drop") return Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + 1 + (second % 64))]);
      if (kind === "flip") bytes[at] ^= 1 << ((second >> 1) % 8);
      else if (kind === "set") bytes.write(word, at - (at % (word.length / 2)), "hex");
      else bytes.copy(bytes, at, second % (bytes.length || 1), (second % (bytes.length || 1)) + 64);
      return bytes;
    }, Buffer.from(sample)),
  );
}

const oddValues = [
  ...[undefined, null, true, 0, -1, 0.5, 2 ** 32, 2 ** 53, -1e18, 1e30, 1e308, 5e-324],
  ...[
    "",
    "1",
    "X",
    "B",
    "E",
    "kernel",
    "__proto__",
    "constructor",
    "\0",
    "\ud800",
    "a.fut:0:0-0",
    "/a.fut/b.fut:1:1-2",
  ],
  ...[[], [[]], [null], [-1, 0.5, 1e30], [4e9, 4e9, 4e9], {}, { toString: 1, valueOf: 1 }],
];

/** Walks down from the top, so that a field is as likely as a long list is. Keys may change too. */
export function damagedJson(samples) {
  const edit = fc.tuple(fc.array(place, { minLength: 12, maxLength: 12 }), pick(oddValues));
  return fc.tuple(pick(samples), edits(edit)).map(([sample, edits]) => {
    const top = { json: structuredClone(sample) };
    for (const [steps, value] of edits) {
      let [parent, key] = [top, "json"];
      for (const step of steps) {
        const keys = parent[key] instanceof Object ? Object.keys(parent[key]) : [];
        if (keys.length === 0 || step % 11 === 0) break;
        [parent, key] = [parent[key], keys[step % keys.length]];
      }
      if (typeof value === "string" && steps[11] % 4 === 0) parent[value] = parent[key];
      else parent[key] = structuredClone(value);
    }
    return top.json ?? null;
  });
}

/** `read` must succeed, or throw a refusal for which `isRefusal` holds. Each other kind of fault is reported once. */
export async function fuzz(context, inputs, { count, share, isRefusal }, read) {
  const [faults, outcomes] = [new Map(), { read: 0, refused: 0 }];
  for (const seed of rounds(share)) {
    for (const [at, input] of (await fc.sample(inputs, { seed, numRuns: count })).entries()) {
      try {
        await read(input);
        outcomes.read++;
      } catch (error) {
        const where = error.stack.split("\n").find((line) => line.includes(".ts:"));
        if (isRefusal(error)) outcomes.refused++;
        else faults.set(where, `seed ${seed}, case ${at}: ${error.message.slice(0, 300)}${where}`);
      }
    }
  }
  context.diagnostic(JSON.stringify(outcomes));
  assert.deepEqual([...faults.values()], []);
  assert.ok(outcomes.read > 0 && outcomes.refused > 0);
}
