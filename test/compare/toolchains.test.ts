import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { EventKind } from "../../native/events.ts";
import { cudaEnvironment } from "../../profiles/toolchains/cuda-host.ts";
import { describeKernel } from "../../profiles/toolchains/futhark-report.ts";
import { lastCall } from "../../profiles/toolchains/last-call.ts";
import { anchored, parseCommand } from "../../profiles/toolchains/toolchain.ts";
import { eventTable, temporaryFolder } from "../profiles/samples.ts";

const folder = temporaryFolder();

test("a command is variables, a program and flags", () => {
  const script = join(folder, "main.js");
  writeFileSync(script, "");
  assert.deepEqual(parseCommand("CFLAGS='-O2 -DA=1' futhark --safe"), {
    ...{ variables: { CFLAGS: "-O2 -DA=1" }, program: ["futhark"], flags: ["--safe"] },
  });
  const { program, flags } = parseCommand(`node --no-warnings "${script}" --without fuse`);
  assert.deepEqual(
    [program, flags],
    [
      ["node", "--no-warnings", script],
      ["--without", "fuse"],
    ],
  );
  assert.deepEqual(parseCommand(anchored(script)).program, [script]);
  assert.deepEqual(parseCommand(anchored("./package.json -w")).program, [join(process.cwd(), "package.json")]);
  assert.throws(() => parseCommand("futhark 'open"), /Cannot read the command/);
});

test("a report's provenance gives places, innermost first, without the prelude's", () => {
  const sources = [{ path: "/p/a.fut", text: "def f x =\n  x\nentry g =\n  f 1" }];
  const {
    kind,
    sources: [place],
  } = describeKernel("g.segred_small_9", "a.fut:4:3-6->a.fut:1:10-2:4->/prelude/soacs.fut:7:1-9", "/p", sources);
  const callers = [{ file: "/p/a.fut", line: 4, column: 3, endLine: 4, endColumn: 6, definition: "g" }];
  assert.equal(kind, "reduce");
  assert.deepEqual(place, {
    file: "/p/a.fut",
    line: 1,
    column: 10,
    endLine: 2,
    endColumn: 4,
    definition: "f",
    callers,
  });
  assert.deepEqual(describeKernel("map_transpose_4b", "unknown").sources, []);
});

test("the last call is cut from a trace, without set-up or the sending of arguments", () => {
  const launches = (...references) => references.map((reference) => ({ kind: "launch", reference }));
  const upload = { kind: "copyToDevice", bytes: 800 };
  const call = (...more) => [
    upload,
    { kind: "wait" },
    ...launches(0, 1),
    ...more,
    ...launches(0, 1, 2),
    { kind: "wait" },
  ];
  const firstCall = call({ kind: "allocate", bytes: 64 }, { kind: "copyToDevice", bytes: 4 });
  const rows = [
    ...launches(0, 0, 0, 0),
    ...firstCall,
    ...call(),
    ...call(),
    { kind: "free", bytes: 64 },
    { kind: "wait" },
  ];
  const cut = lastCall(eventTable(rows.map((row, at) => ({ ...row, start: 10 * at, end: 10 * at + 5 }))), 3);
  const { beginRepetition, launch, wait, endRepetition } = EventKind;
  assert.deepEqual([...cut.kind], [beginRepetition, ...Array(5).fill(launch), wait, endRepetition]);
  assert.deepEqual(
    [[...cut.reference.slice(1, 6)], cut.bytes[0], cut.end[7] - cut.start[7]],
    [[0, 1, 0, 1, 2], 64, 55],
  );
});

test("under CUDA 13, code that creates a context in the old way or the new compiles unaided", () => {
  const root = join(folder, "toolkit");
  mkdirSync(join(root, "include"), { recursive: true });
  const declaration = "int cuCtxCreate_v4(int *context, void *parameters, unsigned flags, int device);";
  writeFileSync(
    join(root, "include/cuda.h"),
    `#define CUDA_VERSION 13000\n#define cuCtxCreate cuCtxCreate_v4\n${declaration}\n`,
  );
  const env = cudaEnvironment({ CUDA_HOME: root }, folder);
  const input = "int f(int *c) { return cuCtxCreate(c, 0, 1) + cuCtxCreate(c, 0, 0, 1); }";
  const compile = (flags) =>
    execFileSync("cc", [...flags, "-Werror", "-fsyntax-only", "-xc", "-"], {
      cwd: folder,
      env: { ...process.env, ...env },
      input,
      stdio: "pipe",
    });
  compile(env.CFLAGS.split(" "));
  assert.throws(() => compile(["-include", "cuda.h"]), /too few arguments/);
});
