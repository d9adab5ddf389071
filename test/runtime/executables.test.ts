import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { EventKind, launch, measurements } from "../../native/index.ts";
import { binaryValue, buildProgram, lacksCuda, scratch } from "./harness.ts";

const outOfBounds = "Error: Index [5] out of bounds for array of shape [3].\n\nBacktrace:\n-> #0  p.fut:1:1\n";
const kindNames = Object.keys(EventKind);

async function record({ executable, env }, entry, input, repetitions, more = {}) {
  const events = [];
  const onEvents = (batch) => {
    for (let row = 0; row < batch.count; row++) {
      const columns = ["detail", "queue", "reference", "start", "end", "bytes", "address"];
      const event = Object.fromEntries(columns.map((column) => [column, batch[column][row]]));
      events.push({ ...event, kind: kindNames[batch.kind[row]], threads: batch.threads[3 * row] });
    }
  };
  const stdin = Buffer.from(input);
  const result = await launch({ executable, env, args: ["-e", entry], stdin, repetitions, onEvents, ...more });
  return { ...result, events, of: (...kinds) => events.filter(({ kind }) => kinds.includes(kind)) };
}

function everyBackend(backend, program) {
  const { run } = program;

  test("every repetition gets its own copy of a consumed argument, and a time", () => {
    const times = join(scratch, "times");
    assert.equal(run(["-r", "3", "-t", times], "[1,2]").stdout, "[2i32, 3i32]\n");
    assert.match(readFileSync(times, "utf8"), /^(\d+\n){3}$/);
  });

  test("arrays larger than the staging memory pass through", () => {
    const xs = Int32Array.from({ length: 700_001 }, (_, index) => index);
    const expected = binaryValue(
      "i32",
      [xs.length],
      xs.map((x) => x + 1),
    );
    assert.ok(run(["-b"], binaryValue("i32", [xs.length], xs)).bytes.equals(expected));
    assert.ok(run(["-b"], `[${xs.join()}]`).bytes.equals(expected));
    assert.equal(run([], "[]").stdout, "empty([0]i32)\n");
  });

  test("writes, fills and overlapping copies keep their order", () => {
    assert.equal(run(["-e", "transfers"], "4").stdout, "[1i32, 2i32, 3i32]\n");
  });

  test("a failure is reported at a read, at the end, and before a later one", () => {
    assert.equal(run(["-e", "read_element"], "[7,8,9] 1").stdout, "8i32\n");
    assert.equal(run(["-e", "keep_element"], "[7,8,9] 2").stdout, "[9i32]\n");
    for (const entry of ["read_element", "keep_element", "pick_then_give_up"]) {
      const { status, stdout, stderr } = run(["-e", entry, "-n"], "[7,8,9] 5");
      assert.deepEqual([status, stdout, stderr], [1, "", outOfBounds]);
    }
    assert.match(run(["-e", "pick_then_give_up"], "[7] 0").stderr, /^Error: Gave up\./);
    assert.ok(run(["-e", "keep_element", "-D"], "[7,8,9] 5").stderr.endsWith(outOfBounds));
  });

  test("absurd sizes are refused", () => {
    for (const bytes of ["9223372036854775807", "-8", "1125899906842624"]) {
      const { status, stderr } = run(["-e", "allocate"], `[${bytes}]`);
      assert.equal(status, 1);
      assert.match(stderr, /^Error: Out of memory: cannot allocate .* for scratch/);
    }
  });

  test("-D logs each operation and sums up the kernels after the warm-up", () => {
    const { stderr } = run(["-e", "launches", "-D", "-r", "2"], "3 0");
    assert.equal(stderr.match(/^Ran kernel add/gm).length, 9);
    assert.match(stderr, /^Allocated: 4 bytes for scratch\.$[^]*^Freed: 4 bytes for scratch\.$/m);
    assert.match(stderr, /\nKernel +Runs +Total \(us\) +Average \(us\)\nadd +6 +[\d.]+ +[\d.]+\n$/);
  });

  test("only traced repetitions have events, which lie within them", async () => {
    const plan = ["warmUp", "untraced", "synchronous", "timeline"];
    const { status, stdout, device, of } = await record(program, "launches", "5000 0", plan);
    assert.deepEqual([status, stdout.bytes.toString(), device.backend], [0, "5000i32\n", backend]);
    const repetitions = of("endRepetition");
    assert.deepEqual(
      repetitions.map(({ detail, bytes }) => [measurements[detail], bytes]),
      plan.map((name) => [name, 4]),
    );
    const launches = of("launch");
    assert.equal(launches.length, 10_000);
    for (const [index, { start, end, threads }] of launches.entries()) {
      assert.ok(start >= repetitions[index < 5000 ? 2 : 3].start && end >= start);
      assert.ok(index === 0 || start >= launches[index - 1].end);
      assert.equal(threads, backend === "c" ? 0 : 64);
    }
    assert.equal(of("wait").length, backend === "c" ? 0 : 2);
    assert.ok(launches.slice(5000).filter(({ start, end }) => end > start).length > 2500, "a timeline has times");
  });

  test("a second repetition takes all its memory from the pool", async () => {
    const sizes = [0, 1, 64, 65, 257, 100_000, 3_000_000, 2_000_000];
    const { of } = await record(program, "allocate", `[${sizes}]`, ["timeline", "timeline"]);
    const second = of("beginRepetition")[1].start;
    const later = (kind) =>
      of(kind)
        .filter(({ start }) => start >= second)
        .map(({ bytes }) => bytes);
    assert.deepEqual([later("allocate"), later("reuse"), later("free")], [[], [8 * sizes.length, ...sizes], sizes]);
    assert.equal(of("endRepetition")[1].bytes, 3_000_000 + 8 * sizes.length);
  });
}

function gpuBackend(backend, program) {
  const { run, deviceCode } = program;
  const [source, binary, option] =
    backend === "cuda" ? ["cuda", "ptx", "--nvrtc-option"] : ["opencl", "opencl-binary", "--build-option"];
  const file = (name) => join(scratch, `${backend}.${name}`);

  test("dumped source and binaries load again, edited or not", () => {
    assert.equal(run([`--dump-${source}`, file("source")]).status, 0);
    assert.equal(readFileSync(file("source"), "utf8"), deviceCode);
    writeFileSync(file("source"), `\ufeff${deviceCode.replace("+= step", "+= STEP").replaceAll("\n", "\r\n")}`);
    assert.match(run([`--load-${source}`, file("source")], "[1]").stderr, /rejected the kernels[^]*STEP/);
    assert.equal(run([`--load-${source}`, file("source"), option, "-DSTEP=1"], "[1]").stdout, "[2i32]\n");
    assert.equal(run([`--dump-${binary}`, file("binary")]).status, 0);
    assert.equal(run([`--load-${binary}`, file("binary")], "[1]").stdout, "[2i32]\n");
    assert.match(run([`--load-${binary}`, file("source")], "[1]").stderr, /is not .* that .* can load/);
  });

  test("the cache file is used only when it is intact and for the same options", () => {
    const hits = (...more) => {
      const { stdout, stderr } = run(["-L", "--cache-file", file("cache"), ...more], "[1]");
      assert.equal(stdout, "[2i32]\n");
      return stderr.includes("Took kernels from");
    };
    assert.deepEqual([hits(), hits()], [false, true]);
    writeFileSync(file("cache"), readFileSync(file("cache")).fill(1, 100, 200));
    assert.deepEqual([hits(), hits(option, "-DOTHER")], [false, false]);
  });

  test("Futhark's defaults are taken, and one set by name wins", () => {
    assert.equal(run(["--default-threshold=4", "--unified-memory=0"], "[1]").stdout, "[5i32]\n");
    const args = ["--param=main.step=2", "--default-threshold=4", "--param=default_tile_size=8"];
    const { stdout, stderr } = run(args, "[1]");
    assert.equal(stdout, "[3i32]\n");
    assert.match(stderr, /^Warning: default_tile_size has no effect/);
    const threads = run(["-e", "limits", "--default-thread-block-size=100"]).stdout.split("\n")[1];
    assert.equal(threads, backend === "cuda" ? "256i64" : "64i64");
  });

  test("devices are chosen by number or name", () => {
    const [device] = run(["--list-devices=json"])
      .stdout.trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    for (const choice of [device.selector, device.name]) assert.equal(run(["-d", choice], "[1]").stdout, "[2i32]\n");
    assert.match(run(["-d", "#99"]).stderr, /No device matches "#99"\. The devices are:\n#0 /);
  });

  test("the code and each kernel's needs are recorded", async () => {
    const { dumps, resources } = await record(program, "main", "[1]", ["untraced"]);
    const kinds = backend === "cuda" ? ["kernelSource", "ptx", "cubin"] : ["kernelSource", "programBinary"];
    assert.deepEqual([...new Set(dumps.map(({ kind }) => kind))], kinds);
    assert.equal(Buffer.from(dumps[0].bytes).toString(), deviceCode);
    assert.deepEqual(
      resources.map(({ kernel }) => kernel),
      [0],
    );
  });

  test("more small writes than the staging memory holds all arrive", () => {
    const xs = Int32Array.from({ length: 69_999 }, (_, index) => index + 1);
    assert.ok(run(["-e", "transfers", "-b"], "70000").bytes.equals(binaryValue("i32", [xs.length], xs)));
  });
}

describe("c", async () => {
  const program = await buildProgram("c");
  const { run } = program;
  everyBackend("c", program);

  test("tuning parameters are listed and set", () => {
    assert.equal(run(["--print-params"]).stdout, "main.step (threshold)\n");
    assert.equal(run(["--param", "main.step=5"], "[1]").stdout, "[6i32]\n");
    assert.match(run(["--param", "main=5"]).stderr, /no tuning parameter "main"/);
  });

  test("a tuning file is read as people save it, less what the program lacks", () => {
    const file = join(scratch, "tuning");
    const tuned = (text) => (writeFileSync(file, text), run(["--tuning", file], "[1]"));
    const { stdout, stderr } = tuned("\ufeffmain.step=3\r\n\r\nother.suff_0=9\r\n main.step = 4 ");
    assert.equal(stdout, "[5i32]\n");
    assert.match(stderr, /^Warning: Skipping other.suff_0 .*\n$/);
    assert.equal(tuned("main.step=3\nmain.step=0\n").stdout, "[2i32]\n");
    assert.equal(tuned("main.step=0\ndefault_threshold=7\n").stdout, "[8i32]\n");
    assert.match(tuned("main.step 3").stderr, /^Error: Each line of a tuning file needs NAME=VALUE/);
    assert.match(tuned("main.step=-3").stderr, /^Error: main.step must be a whole number/);
  });

  test("-P reports the kernels after the warm-up, as JSON", () => {
    const { memory, events } = JSON.parse(run(["-P", "-r", "2"], "[1]").stderr);
    assert.deepEqual([memory, events.map(({ name }) => name)], [{ "default space": 4 }, ["add", "add"]]);
  });

  test("mistakes on the command line are named", () => {
    assert.match(run(["-r", "0"]).stderr, /number of runs must be a whole number from 1 up/);
    assert.match(run(["input.txt"]).stderr, /Values are read from standard input/);
    assert.match(run(["-t", join(scratch, "absent/times")], "[1]").stderr, /Cannot write .*absent\/times/);
    assert.match(run(["--help"]).stdout, /--runs COUNT[^]*\n {2}main \(xs: \*\[\]i32\)/);
  });

  test("a crash keeps the events before it", async () => {
    const { signal, of } = await record(program, "launches", "3 11", ["timeline"]);
    assert.deepEqual([signal, of("launch").length], ["SIGSEGV", 3]);
  });

  test("untraced repetitions stop at their budget", async () => {
    const plan = ["untraced", "untraced", "synchronous"];
    const { of } = await record(program, "main", "[1]", plan, { untracedBudgetMs: 0 });
    assert.deepEqual(
      of("endRepetition").map(({ detail }) => measurements[detail]),
      ["untraced", "synchronous"],
    );
  });
});

describe("opencl", async () => {
  const program = await buildProgram("opencl");
  everyBackend("opencl", program);
  gpuBackend("opencl", program);

  test("a CPU device cooperates only when forced", () => {
    const limits = (env) => program.run(["-e", "limits", "-p", "Portable"], "", env).stdout;
    assert.match(limits({ KENAZ_GPU_SHAPES: "0" }), /^0i64\n256i64\n/);
    assert.match(limits({ KENAZ_GPU_SHAPES: "1" }), /^1i64\n256i64\n/);
  });

  test("a CPU device compiles a cooperative kernel only if it runs, and records only what ran", async () => {
    const kernels = ["needed(__local int *shared) {}", "idle() { not OpenCL }", "plain() {}"]
      .map((text, position) => `// begin kernel ${position}\n__kernel void ${text}\n// end kernel\n`)
      .join("");
    const host = `#include "kenaz.h"
      static void run(kz_context *context, kz_value *results, const kz_value *arguments) {
        kz_launch(context, 0, 1, 1, 4, NULL);
      }
      const kz_program kz_the_program = {1, 3, 0, 0, &(kz_entry_point){"main", .run = run},
        (kz_kernel[]){{"needed", "", 0, true}, {"idle", "", 0, true}, {"plain", ""}}};`;
    const args = ["-p", "Portable"];
    const { status, dumps } = await record(await buildProgram("opencl", { kernels, host }), "main", "", ["timeline"], {
      args,
    });
    assert.equal(status, 0);
    const binary = Buffer.concat(dumps.slice(1).map(({ bytes }) => bytes));
    assert.deepEqual([binary.includes("_pocl_kernel_needed"), binary.includes("_pocl_kernel_plain")], [true, false]);
  });

  test("kernels that can read a clock time a timeline themselves", async () => {
    // A clock that moves by 1 when it is read tells stamps from the driver's events.
    const clock = `#define KZ_WATCHED
      #define kz_multiprocessor() 7
      #define kz_clock() (1 + atom_inc(&ticks))
      __global ulong ticks = 0;\n`;
    const source = join(scratch, "stamped.cl");
    async function timeline(code, entry, input) {
      writeFileSync(source, clock + code);
      const args = ["-e", entry, "-p", "Portable", "--load-opencl", source, "--build-option=-cl-std=CL2.0"];
      const { stdout, stderr, events } = await record(program, entry, input, ["untraced", "timeline"], { args });
      const work = events.filter(({ queue }) => queue > 0);
      assert.ok(work.every(({ start, end }, at) => end >= start && (at === 0 || start >= work[at - 1].end)));
      const durations = work.filter(({ kind }) => kind === "launch").map(({ start, end }) => Number(end - start));
      return { output: `${stdout.bytes}${stderr.bytes}`, work, durations };
    }
    const { output, work, durations } = await timeline(program.deviceCode, "launches", "5000 0");
    assert.deepEqual([output, durations.length, new Set(durations)], ["5000i32\n", 5000, new Set([64])]);
    assert.deepEqual([work[0].kind, work.at(-1).kind], ["fill", "copyToHost"]);
    const unwatched = program.deviceCode.replace(/^ {2}STOP(WATCH)?;$/gm, "");
    assert.deepEqual((await timeline(unwatched, "launches", "2 0")).durations, [0, 0]);
    assert.equal((await timeline(program.deviceCode, "transfers", "4")).output, "[1i32, 2i32, 3i32]\n");
  });

  test("Oclgrind stands in for the driver, and finds no fault", { skip: !!spawnSync("oclgrind").error }, () => {
    const { stdout, stderr } = spawnSync("oclgrind", ["--check-api", program.executable, "-e", "read_element", "-L"], {
      input: "[7,8] 1",
      encoding: "utf8",
    });
    assert.equal(stdout, "8i32\n");
    assert.match(stderr, /^Using device #0 Oclgrind.*\n((Opened|Prepared|Read|Finished|Printed) .*\n)+$/);
  });
});

describe("cuda, on a mock driver", { skip: lacksCuda }, async () => {
  const program = await buildProgram("cuda");
  everyBackend("cuda", program);
  gpuBackend("cuda", program);

  test("the pool is given back when the driver is short of memory", async () => {
    const { status, of } = await record(program, "allocate", "[20000000, 60000000]", ["timeline"]);
    assert.deepEqual([status, of("release").length], [0, 1]);
    assert.match(program.run(["-e", "allocate"], "[70000000]").stderr, /^Error: Out of memory/);
  });

  test("a large array takes no more of the device than it needs, until it has grown", async () => {
    const sizes = [8_400_000, 8_500_000, 8_600_000, 8_400_000, 60_000_000];
    const { of } = await record(program, "allocate", `[${sizes}]`, ["timeline"]);
    assert.deepEqual(
      of("release").map(({ bytes }) => bytes),
      [10 * 2 ** 20, 8_400_000],
    );
  });

  test("the driver's troubles are messages", () => {
    assert.equal(program.run([], "", { MOCK_NO_DEVICE: "1" }).stderr, "Error: The NVIDIA driver finds no GPU.\n");
    assert.match(program.run([], "[1]", { MOCK_KERNEL_FAULT: "1" }).stderr, /failed to finish its work: mock failure/);
  });
});
