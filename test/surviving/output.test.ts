import assert from "node:assert/strict";
import { test } from "node:test";
import { Server } from "../../compiler/driver/server.ts";
import { mostKeptOutputBytes } from "../../profiles/limits.ts";
import { runCommand } from "../../profiles/trace/command.ts";
import { temporaryFolder } from "../profiles/samples.ts";
import { expectEnded } from "./processes.ts";

test("what a server prints without end is passed on, and not held", async () => {
  const controller = new AbortController();
  const onLog = () => controller.abort(new Error("heard"));
  const command = ["sh", "-c", "echo '%%% OK'; read command; seq 200000; exec sleep 1000"];
  const server = await Server.start(command, { onLog, signal: controller.signal });
  await assert.rejects(server.send("call"), /heard/);
});

const shell = (script) => runCommand({ program: "sh", args: ["-c", script] }, process.env, temporaryFolder(), {});

test("the end of a traced program's output is kept, however it writes", async () => {
  const { output } = await shell("seq 1000000; echo last > /dev/stderr");
  assert.equal(output.length, mostKeptOutputBytes);
  assert.match(output, /\n1000000\nlast\n$/);
});

test("what a traced program leaves running is ended", async () => {
  await expectEnded([Number((await shell("sleep 1000 & echo $!")).output)]);
});
