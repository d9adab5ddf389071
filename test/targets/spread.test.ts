import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { RunError } from "../../profiles/failure.ts";
import { spread } from "../../profiles/matrix/spread.ts";

/** Gives the pieces that each lane finished. */
async function share(pieces, laneCount, onPiece) {
  const done = [];
  const losses = await spread(pieces, Array(laneCount).fill("local"), {}, async (_, take, signal) => {
    const own = [];
    done.push(own);
    for (let piece = take(); piece; piece = take()) {
      await setImmediate();
      await onPiece(piece, signal);
      own.push(piece);
    }
  });
  return { done, losses };
}

test("all lanes work at once, and each piece is done once", async () => {
  assert.deepEqual(await share([..."abcd"], 2, () => {}), { done: [[..."ac"], [..."bd"]], losses: [] });
});

test("a lost lane's piece goes to another, even one that had finished", async () => {
  let tries = 0;
  const { done, losses } = await share([..."ab"], 2, (piece) => {
    if (piece === "b" && tries++ === 0) throw new RunError("disconnected", "lost");
  });
  assert.deepEqual([done.flat(), losses], [[..."ab"], ["lost"]]);
});

test("losing every lane leaves the rest undone, and any other fault stops all", async () => {
  const lose = () => Promise.reject(new RunError("disconnected", "lost"));
  assert.deepEqual(await share([..."abc"], 2, lose), { done: [[], []], losses: ["lost"] });
  const failOrWait = (piece, signal) =>
    new Promise((_, reject) => (piece === "b" ? reject(new Error("fault")) : (signal.onabort = reject)));
  await assert.rejects(share([..."abc"], 2, failOrWait), /fault/);
});
