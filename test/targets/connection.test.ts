import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import * as fc from "fast-check";
import { Connection } from "../../profiles/targets/connection.ts";
import { Host } from "../../profiles/targets/host.ts";
import { splitAtMarks } from "../../profiles/targets/marked-stream.ts";
import { sh } from "../../profiles/targets/shell.ts";
import { temporaryFolder } from "../profiles/samples.ts";
import { lacksSshd, startSshd, until } from "./servers.ts";

test("marks are found however a stream is cut, and what only resembles one passes", async () => {
  const part = fc.stringMatching(/^[@abc\n]{0,12}$/).filter((text) => !text.includes("@abc"));
  const property = fc.property(fc.array(part), fc.integer({ min: 1, max: 9 }), (parts, size) => {
    const stream = Buffer.from(parts.map((text, at) => `${text}@abc${at}\n`).join(""));
    let heard = "";
    const take = splitAtMarks("@abc", { onBytes: (it) => (heard += it), onMark: (it) => (heard += `<${it}>`) });
    for (let at = 0; at < stream.length; at += size) take(stream.subarray(at, at + size));
    assert.equal(heard, parts.map((text, at) => `${text}<${at}>`).join(""));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

describe("a connection", { skip: lacksSshd }, async () => {
  const folder = temporaryFolder();
  const server = await startSshd();
  function connect(t, options = {}) {
    const connection = new Connection({ name: "box", host: "box", ssh: server.options, ...options });
    t.after(() => connection.close());
    return new Host("box", connection);
  }

  test("carries any words as they are", async (t) => {
    const host = connect(t);
    const unit = fc.constantFrom(..."'\"\\$`!*?~#;&|<>(){} \t\n\r-=%aé😀", "$(touch ran)", "$newline");
    const words = await fc.sample(fc.string({ unit }), { seed: 1, numRuns: 300 });
    const [echoed] = await host.must(sh`printf '%s\\0' ${words}`, "It failed");
    assert.deepEqual(echoed.split("\0"), [...words, ""]);
    assert.equal(existsSync(join(server.home, "ran")), false);
    assert.throws(() => sh`echo ${"a\0b"}`, /NUL/);
  });

  test("carries any bytes both ways, and passes over what a log-in prints", async (t) => {
    const host = connect(t, { setup: "echo Welcome; read -r answer; export MINE='a b'", folder: "~/odd 'place'" });
    const [content, back] = [randomBytes(3e6), join(folder, "back")];
    const [sent, copy] = [await host.sendBytes(content), await host.newScratch()];
    assert.ok(sent.startsWith(join(server.home, "odd 'place'/files/")));
    assert.equal(statSync(join(server.home, "odd 'place'")).mode & 0o77, 0);
    assert.deepEqual(await host.must(sh`cp ${sent} ${copy}; printf %s "$MINE"`, "It failed"), ["a b"]);
    await host.fetch([[copy, back]]);
    assert.ok(readFileSync(back).equals(content));
  });

  test("kills a job that ignores SIGTERM with all that it started, and goes on", async (t) => {
    const { connection } = connect(t);
    const { promise: started, resolve } = Promise.withResolvers();
    const ended = connection.run(sh`trap "" TERM; sleep 1000 & echo $!; wait`, { onOutput: resolve });
    const pid = Number(await started);
    connection.signal("TERM");
    connection.signal("KILL");
    assert.equal(await ended, 137);
    await until(() => !existsSync(`/proc/${pid}/cwd`), "its child is gone");
    const answer = await connection.ask(sh`echo out; echo err >&2; exit 3`);
    assert.deepEqual(answer, { status: 3, sections: ["out\n"], errors: "err" });
  });

  test("keeps nothing under a hash that it does not have", async (t) => {
    const [host, file, hash] = [connect(t), join(folder, "changing"), "0".repeat(64)];
    writeFileSync(file, randomBytes(3e6));
    await assert.rejects(host.send(file, hash), /changed while it was being sent/);
    const isLeft = (name) => name === hash || name.startsWith(host.connection.mark);
    await until(() => !readdirSync(join(server.store, "files")).some(isLeft), "the part that was sent is gone");
  });

  test("tidies away files that went unused, and its scratch folder", async (t) => {
    const first = connect(t);
    const [old, recent] = [await first.sendBytes("old"), await first.sendBytes("recent")];
    utimesSync(old, new Date(2020, 0), new Date(2020, 0));
    const { scratch } = await first.facts;
    first.connection.close();
    await connect(t).facts;
    await until(() => !existsSync(old) && !existsSync(scratch), "both are gone");
    assert.ok(existsSync(recent));
  });

  test("says why a host cannot be used", async (t) => {
    const refusal = (options, pattern) => assert.rejects(connect(t, options).facts, pattern);
    await refusal({ ssh: `-o UserKnownHostsFile=/dev/null ${server.options}` }, /Cannot reach box[^]*Host key verif/);
    await refusal({ setup: "no-such-module load" }, /no-such-module: command not found\nThe set-up commands failed/);
    await refusal({ folder: "/dev/null/x" }, /Not a directory/);
  });
});
