import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildExecutable } from "../../compiler/driver/build.ts";
import { Server, ServerFailure } from "../../compiler/driver/server.ts";
import { readValues } from "../../compiler/testing/read-values.ts";
import { valueText } from "../../compiler/testing/write-values.ts";
import { scratch } from "../runtime/harness.ts";

const executable = join(scratch, "server");
await buildExecutable({
  path: join(import.meta.dirname, "shapes.fut"),
  backend: "c",
  output: executable,
  product: "server",
});

/** Each step is a command and its answer, with " | " between lines. A pattern is for a failure's message. */
function converse(steps, options = []) {
  const input = steps.map(([command]) => `${command}\r\n`).join("");
  const { status, stdout, stderr } = spawnSync(executable, options, { input, cwd: scratch, encoding: "utf8" });
  assert.deepEqual([status, stderr], [0, ""]);
  const answers = stdout.split("%%% OK\n").slice(1, -1);
  assert.equal(answers.length, steps.length);
  steps.forEach(([command, wanted = ""], at) => {
    const answer = answers[at]
      .replace(/^runtime: \d+\n/, "")
      .trimEnd()
      .replaceAll("\n", " | ");
    if (typeof wanted === "string") assert.equal(answer, wanted, command);
    else assert.match(answer, new RegExp(`^%%% FAILURE \\| Error: .*${wanted.source}`), command);
  });
}

const put = (name, text) => writeFileSync(join(scratch, name), text);
const stored = (name) =>
  readValues(readFileSync(join(scratch, name)))
    .map(valueText)
    .join(" ");

test("a server describes its entry points and types", () => {
  converse([
    [
      "entry_points",
      "shift | extent | gather | twins | bump | middle | huge | tuned | table | overwritten | cleared | reversed",
    ],
    ["inputs bump", "*([]i32, []i32)"],
    ["output shift", "cloud"],
    ["attributes shift", "note(kept)"],
    ["kind figure", "sum"],
    ["kind f16", "primitive"],
    ['kind "([]i32, []i32)"', "record"],
    ["fields cloud", "label u8 | points []point"],
    ["fields []point", "x []f32 | y []f32"],
    ["elemtype []point", "point"],
    ["rank []point", "1"],
    ["variants figure", "dot | - point | marks | - []bool | nothing | path | - []i32"],
    ["tuning_params tuned", "step user"],
    ["tuning_params shift"],
    ["tuning_param_class step", "user"],
    [""],
  ]);
});

test("values are put together, taken apart, stored and restored", () => {
  put("some values", "1 2.5 [4, 5] 3 1");
  converse([
    ['restore "some values" one f32 more f32 xs []i32 label u8 start i64'],
    ["new p point one more"],
    ["new q point more more"],
    ["new_array ps []point 2 p p"],
    ["set ps q 1"],
    ["new c cloud label ps"],
    ["call shift moved p c"],
    ["store cloud moved"],
    ["restore cloud again cloud"],
    ["project points again points"],
    ["shape points", "2"],
    ["unzip points x y"],
    ["zip swapped []point y x"],
    ["index last swapped 1"],
    ["rename last final"],
    ["type final", "point"],
    ["construct f figure path xs"],
    ["variant f", "path"],
    ["destruct f inner"],
    ["call extent length f"],
    ["set_tuning_param step 6"],
    ["call tuned step start"],
    ["new_array twice []f32 2 one more"],
    ["free p q ps c moved"],
    ["clear"],
    ["store results final inner length step twice"],
  ]);
  assert.equal(stored("results"), "5.0f32 3.5f32 [4i32, 5i32] 9i64 6i64 [1.0f32, 2.5f32]");
});

test("a failed command leaves the variables and files as they were", () => {
  put("good", "[1, 2] [5i64] [1.0]");
  put("short", "[1.0, 2.0] [3.0]");
  put("kept", "7");
  converse([
    ["restore good xs []i32 far []i64 wrong []i32", /argument 3/],
    ["type xs", /no variable xs/],
    ["restore good xs []i32 far []i64 xs []f32", /variable xs already/],
    ["restore good xs []i32 far []i64 fs []f32"],
    ["restore short ps []point", /differ in dimension 1/],
    ["restore absent a i32", /Cannot open absent/],
    ["call gather out xs far", /Index \[5\] out of bounds.*shapes.fut:21/],
    ["call gather out xs xs", /xs has type \[\]i32, but \[\]i64 is needed/],
    ["call gather out xs", /Expected 2 inputs, but got 1/],
    ["index out xs 2", /out of bounds/],
    ["index out xs two", /not a whole number/],
    ["new_array out []i32 -1", /negative/],
    ["project out xs x", /has no field x/],
    ["variant xs", /is no sum type/],
    ["store kept xs nothing", /no variable nothing/],
    ["free xs nothing", /no variable nothing/],
    ["set_tuning_param absent 1", /no tuning parameter/],
    ["shape", /Usage: shape ARRAY/],
    ['kind "open', /not closed/],
    ["dance", /no command dance/],
    ["index out xs 1"],
  ]);
  assert.equal(readFileSync(join(scratch, "kept"), "utf8"), "7");
  assert.match(spawnSync(executable, ["-r", "2"], { encoding: "utf8" }).stderr, /invalid option/);
});

test("a report has the kernels since the last one, and failures do not raise its peak", async (t) => {
  const server = await Server.start([executable, "-P"]);
  t.after(() => server.close());
  const report = async () => JSON.parse((await server.send("report"))[0]);
  const [xs, near, far] = await server.put(readValues(Buffer.from(`[${Array(1000).fill(1)}] [1i64] [1000i64]`)));
  await server.send("pause_profiling");
  await assert.rejects(server.call("gather", [xs, far]), ServerFailure);
  const before = await report();
  for (let round = 0; round < 20; round++) await assert.rejects(server.call("gather", [xs, far]), /out of bounds/);
  assert.deepEqual(await report(), { memory: before.memory, events: [] });
  await server.send("unpause_profiling");
  const { variable } = await server.call("gather", [xs, near]);
  assert.deepEqual((await server.get(variable)).map(valueText), ["[6i32]"]);
  const { events } = await report();
  assert.deepEqual(
    events.map(({ provenance }) => /shapes\.fut:(\d+)/.exec(provenance)[1]),
    ["20", "21"],
  );
  assert.deepEqual((await report()).events, []);
  await server.close();
  await assert.rejects(server.send("types"), /The server ended/);
});
