import assert from "node:assert/strict";
import { test } from "node:test";
import { EventDecoder, EventKind } from "../../native/events.ts";

const origin = 2n ** 60n + 4294967290n;

function event(kind, { reference = 0, start = 0n, address = 0n, payload = "" } = {}) {
  const record = Buffer.alloc(64);
  record.writeUInt8(kind, 0);
  record.writeInt32LE(reference, 4);
  record.writeBigInt64LE(origin + start, 8);
  record.writeBigUInt64LE(address, 32);
  record.writeUInt32LE(70_000, 44);
  record.writeUInt32LE(payload.length, 60);
  return Buffer.concat([record, Buffer.from(payload)]);
}

const opening = (version) => event(EventKind.stream, { reference: version, address: 0x5a414e454bn });

test("a stream gives the same events however it is cut", () => {
  const stream = Buffer.concat([
    opening(1),
    event(EventKind.ptx, { payload: ".version 9.0" }),
    event(200, { payload: "a kind from the future" }),
    event(EventKind.launch, { reference: 3, start: 1001n }),
  ]);
  for (const size of [1, 7, 64, 100, stream.length]) {
    const decoder = new EventDecoder();
    const batches = [];
    for (let at = 0; at < stream.length; at += size) batches.push(decoder.decode(stream.subarray(at, at + size)));
    const column = (name) => batches.flatMap((batch) => [...(batch?.[name] ?? [])]);
    assert.deepEqual(column("kind"), [EventKind.stream, EventKind.launch]);
    assert.deepEqual([column("reference")[1], column("start")[1], column("blocks")[4]], [3, 1001, 70_000]);
    assert.deepEqual(column("dumps"), [{ kind: "ptx", bytes: new TextEncoder().encode(".version 9.0") }]);
  }
});

test("a later format is refused", () => {
  assert.throws(() => new EventDecoder().decode(opening(2)), /needs a newer Kenaz/);
});
