import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkProgram } from "../../profiles/checks/check.ts";
import { compilerDiagnostics } from "../../profiles/languages/outline.ts";
import { openLedger, readMatrix } from "../../profiles/matrix/ledger.ts";
import { planMatrix } from "../../profiles/matrix/plan.ts";
import { runMatrix } from "../../profiles/matrix/run.ts";
import { loadSubject, prepareInput } from "../../profiles/subject.ts";
import { trust } from "../../profiles/trust.ts";
import { attempt, folder, linesBehind, run, store, write } from "./programs.ts";

const host = `#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef FIRST
#define FIRST 9
#endif
int main(int count, char **words) {
  static char text[999];
  const char *source = text;
  fread(text, 1, 998, fopen("root.cl", "r"));
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "root", NULL);
  float xs[4] = {FIRST};
  size_t threads = atoi(words[1]);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof xs, xs, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, NULL, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, buffer, 1, 0, sizeof xs, xs, 0, NULL, NULL);
  printf("%g\\n", xs[0]);
}`;
const kernels = write("root.cl", "\nkernel void root(global float *xs) {\n  xs[get_global_id(0)] = sqrt(xs[0]);\n}\n");

test("a program with a main is built, traced and linked with the kernels that it reads", async () => {
  const path = write("host.c", host, { arguments: "1" });
  const made = await run(path, { repetitions: undefined, settings: { FIRST: "16" } });
  assert.deepEqual(
    [made.path, made.inputLabel, made.traced.output, made.samplesUs.length],
    [path, "1 FIRST=16", "4\n", 1],
  );
  const [{ file, line }] = made.kernels[0].sources;
  assert.deepEqual([file, line], [kernels, 2]);
  assert.deepEqual(await linesBehind(made, "amd", /v_sqrt/), [3]);

  const { report } = await checkProgram({ path, settings: { arguments: "5" } });
  const { source } = report.findings.find(({ kind }) => kind === "invalid access").places[0];
  assert.deepEqual([source.file, source.line], [kernels, 3]);
});

test("standard input is a file in the program's folder, and counts by its content", async () => {
  const path = write("reader/reader.c", host, { arguments: "1 < given" });
  const subject = await loadSubject({ path });
  const factsWith = async (text) => (write("reader/given", text), (await prepareInput(subject, undefined, "")).facts);
  await assert.rejects(prepareInput(subject, undefined, ""), /There is no file .*reader\/given/);
  const [first, second] = [await factsWith("one"), await factsWith("other")];
  assert.notEqual(first.inputHash, second.inputHash);
  assert.deepEqual([first.inputBytes, await factsWith("one")], [3, first]);
});

test("a folder's build command and flags wait for trust, and each setting gets its own build", async () => {
  const build = "cc -w built.c -DFIRST=$FIRST -o built -l:libOpenCL.so.1";
  const path = write("built.c", host, { build, program: "built", arguments: "1", macros: { FIRST: 1 } });
  const flagged = write("flagged.c", host, { flags: "-wrapper -O/wrapper" });
  for (const each of [path, flagged]) {
    await compilerDiagnostics(each, {});
    await assert.rejects(attempt(each), { name: "UntrustedError" });
  }
  assert.ok(!existsSync(join(folder, "built")));

  trust(folder);
  const id = openLedger(store, await planMatrix({ programs: [{ path }], sweep: "FIRST=4,25", repetitions: 1 }, store));
  await runMatrix(id, { store });
  assert.deepEqual(
    readMatrix(store, id).cells.map(([{ run }]) => store.get(run.id).traced.output),
    ["2\n", "5\n"],
  );
  assert.match((await attempt(path, { settings: { flags: "-O3" } })).failure.message, /does not use \$FLAGS/);
  assert.match((await attempt(path, { unsaved: { [path]: `${host} ` } })).failure.message, /^Save built.c first/);
  write("built.c", `\n${host.replace("xs[0]);", "ys[0]);")}`);
  assert.equal((await attempt(path)).failure.place.line, 28);
});

test("a missing main, compiler or device is named", async () => {
  assert.match((await attempt(write("part.c", "int f(void) { return 1; }"))).failure.message, /part.c has no main/);
  const idle = write("idle.cpp", "int main() {}");
  assert.match(
    (await attempt(idle, { backend: "opencl" })).failure.message,
    /^idle.cpp gave no work to an OpenCL or CUDA device/,
  );
  process.env.CXX = "no-such-compiler";
  assert.match((await attempt(idle, { backend: "opencl" })).failure.message, /There is no program no-such-compiler/);
});
