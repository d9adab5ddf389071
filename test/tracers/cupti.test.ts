import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { EventKind } from "../../native/events.ts";
import { unpackEvents } from "../../profiles/event-table.ts";
import { traceProgram } from "../../profiles/trace/trace.ts";
import { temporaryFolder } from "../profiles/samples.ts";
import { includeFolderOf } from "../runtime/harness.ts";
import { fixture } from "./programs.ts";

const headers = includeFolderOf("cupti_range_profiler.h");
const skip = !headers && "needs the headers of CUPTI 12.6 or later";
const tracers = join(import.meta.dirname, "../../native/tracers");

function assertCompiles(input, ...flags) {
  const { status, stderr } = spawnSync("c++", ["-fsyntax-only", "-w", "-iquote", tracers, ...flags, "-xc++", "-"], {
    input,
    encoding: "utf8",
  });
  assert.deepEqual([status, stderr], [0, ""]);
}

test("the tracer's OpenCL declarations agree with CL/cl.h", { skip: !existsSync("/usr/include/CL/cl.h") }, () => {
  assertCompiles(`
    #define CL_TARGET_OPENCL_VERSION 300
    #include <CL/cl.h>
    #include "opencl-api.h"
    #define SAME_VALUE(name, value) static_assert(name == value, #name);
    #define REDECLARE(result, name, parameters) extern "C" result name parameters;
    KZ_TRACED_OPENCL_CONSTANTS(SAME_VALUE) KZ_TRACED_OPENCL_FUNCTIONS(REDECLARE)`);
});

test("its constants and structures agree with CUPTI's headers", { skip }, () => {
  const ours = readFileSync(join(tracers, "cupti-api.h"), "utf8");
  const constants = [...ours.matchAll(/^ {2}(CU\w+) = /gm)].map(
    ([, name]) => `static_assert(+cupti::${name} == +${name});`,
  );
  const structures = [...ours.matchAll(/^(?:struct (\w+) \{([^}]*)\}|KZ_SIZED\((\w+)([^)]*)\))/gm)];
  const fields = structures.flatMap(([, plain, plainBody, name = plain, body = plainBody]) =>
    [...body.matchAll(/(\w+)(?:\[\d\])?(?=[,;]|$)/g)]
      .filter(([, field]) => !field.startsWith("unread"))
      .map(([, field]) => `static_assert(offsetof(cupti::${name}, ${field}) == offsetof(${name}, ${field}));`),
  );
  assert.ok(constants.length > 40 && fields.length > 100);
  const theirs = ["cupti.h", "cupti_target.h", "cupti_profiler_host.h", "cupti_range_profiler.h"].map(
    (name) => `#include <${name}>`,
  );
  assertCompiles([...theirs, '#include "cupti-api.h"', ...constants, ...fields].join("\n"), "-I", headers);
});

test("CUDA programs", { skip }, async (t) => {
  const folder = temporaryFolder();
  const [library, program] = [join(folder, "libcupti.so.13"), join(folder, "program")];
  const build = (...flags) =>
    execFileSync("c++", ["-std=c++20", "-w", "-I", headers, fixture("mock-cupti.cc"), ...flags]);
  build("-shared", "-fPIC", "-Wl,-soname,libcupti.so.13", "-o", library);
  build("-DPROGRAM", library, "-Wl,-rpath,$ORIGIN", "-ldl", "-o", program);

  await t.test("a CUPTI of a later major version than the driver's is passed over", async () => {
    const toolkit = join(folder, "toolkit");
    mkdirSync(join(toolkit, "lib"), { recursive: true });
    const included = ["dlfcn.h", "stdio.h", "stdlib.h"].flatMap((name) => ["-include", name]);
    const compile = (input, ...flags) => execFileSync("cc", [...included, "-xc", "-", ...flags, "-ldl"], { input });
    const shared = (path, source) => compile(source, "-shared", "-fPIC", "-o", join(toolkit, path));
    shared("libcuda.so.1", 'int cuDriverGetVersion(int *version) { *version = atoi(getenv("DRIVER")); return 0; }');
    for (const major of [12, 13])
      shared(`lib/libcupti.so.${major}`, `int cuptiSubscribe() { puts("CUPTI ${major}"); return 15; }`);
    const inject = '((int (*)())dlsym(dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection"))()';
    const starter = join(toolkit, "starter");
    compile(`int main() { return ${inject}; }`, "-o", starter);

    const trace = (DRIVER) =>
      traceProgram({ program: starter, args: [], env: { DRIVER, CUDA_HOME: toolkit, LD_LIBRARY_PATH: toolkit } });
    await assert.rejects(trace("13000"), /CUPTI 13$/);
    await assert.rejects(trace("12080"), /CUPTI 12$/);
    await assert.rejects(trace("11080"), /No CUPTI .* suits the driver/);
  });

  await t.test("records without times are left out, and the run says so", async () => {
    const { run } = await traceProgram({ program, args: [], env: { MOCK_UNTIMED: "1" } });
    assert.deepEqual([run.kernels[0].launches, run.waits], [5, []]);
    assert.match(run.traced.problems.join(), /lacked the device memory to time/);
  });

  await t.test("activities become kernels, copies, memory and ranges, with only the code that ran", async () => {
    const { run, map, events, code } = await traceProgram({ program, args: [] });
    const [{ name, launches, totalUs, blocks, threads, sharedBytes, resources }] = run.kernels;
    assert.deepEqual([name, launches, totalUs, blocks, threads, sharedBytes], ["scale<float>", 5, 35, 6, 128, 512]);
    assert.deepEqual([run.backend, run.medianUs, run.peakBytes, resources.registers], ["cuda", 56, 4000, 24]);
    assert.deepEqual([run.copies[0].direction, run.copies[0].totalUs, run.trace.queues.length], ["to-device", 2, 2]);
    const { kind, reference, start, end } = unpackEvents(events);
    const range = kind.indexOf(EventKind.range);
    assert.deepEqual([map.sites[reference[range]].name, start[range], end[range]], ['step "1"', 0, 90_000]);
    assert.deepEqual(
      code.map(({ content }) => Buffer.from(content).includes("scale")),
      [true],
    );
  });

  await t.test("counters come from the 1st and 4th launch, without the metrics that the chip lacks", async () => {
    const { run } = await traceProgram({ program, args: [], counters: true, measurement: "synchronous" });
    assert.equal(run.kernels[0].launches, 5);
    assert.deepEqual(run.counters.kernels["scale<float>"], {
      ...{ launches: 2, durationUs: 0.05, dramReadBytes: 50, dramWrittenBytes: 50 },
      ...{ l1HitRate: 0.5, l2HitRate: 0.5, achievedOccupancy: 0.5 },
      stalls: [{ reason: "waiting at a barrier", share: 1 }],
    });
  });

  await t.test("where counters are not permitted, the run is whole and says so", async () => {
    const { run } = await traceProgram({ program, args: [], counters: true, env: { MOCK_FORBIDS: "1" } });
    assert.deepEqual([run.status, run.kernels[0].launches], ["finished", 5]);
    assert.match(run.counters.refusal, /^The driver keeps hardware counters for administrators/);
  });
});
