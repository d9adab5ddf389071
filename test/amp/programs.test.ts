/** Programs that check themselves, built by `kenaz amp` and run on each runtime that this machine can stand in for. */
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, symlinkSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { buildAmp } from "../../amp/build.ts";
import { ampExecutable } from "../../profiles/amp.ts";
import { thisMachine } from "../../profiles/targets/machine.ts";
import { environment, file, folder, kenaz } from "../cli/kenaz.ts";
import { targets } from "../runners/targets.ts";

process.env.XDG_CACHE_HOME = environment.XDG_CACHE_HOME;
const pocl7 = process.env.KENAZ_TEST_POCL7;
const tools = join(folder, "tools");
mkdirSync(tools);
if (pocl7) symlinkSync(join(pocl7, "bin/llvm-spirv-19"), join(tools, "llvm-spirv-19"));

const at = (name) => join(folder, name);
const run = (command, env = {}) =>
  spawnSync(command[0], command.slice(1), { env: { ...environment, ...env }, encoding: "utf8" });
function passes(command, env) {
  const { status, stdout, stderr } = run(command, env);
  assert.deepEqual({ status, stdout }, { status: 0, stdout: "" }, stderr);
  return stderr;
}

function build(name, ...flags) {
  const source = join(import.meta.dirname, "programs", `${name}.cpp`);
  const { status, stderr } = kenaz(["amp", source, "-o", name, "--dump", ".", ...flags], {
    env: { PATH: `${tools}:${process.env.PATH}` },
  });
  assert.equal(status, 0, stderr);
}

build("tiles", "--amd-gpu=gfx90a");
build("language", "--amd-gpu=gfx1100", `--targets=cpu,hsa${pocl7 ? ",spirv" : ""}`);
build("views", "--targets=cpu,ptx");

for (const name of ["tiles", "language", "views"])
  for (const runtime of ["CPU", "CL12", "CL11"])
    test(`${name} on ${runtime}`, () => void passes([at(name)], { CLAMP_RUNTIME: runtime }));

test("tiles touch no memory that is not theirs, and do not race", { skip: targets.oclgrind.skip }, () => {
  assert.equal(passes(["oclgrind", "--data-races", at("tiles")], { CLAMP_RUNTIME: "CL11" }), "");
});

test("a driver that takes SPIR-V is given it, unless CLAMP_NOSPIR is set", { skip: targets["gpu-shapes"].skip }, () => {
  const driver = { CLAMP_RUNTIME: "CL12", OCL_ICD_VENDORS: join(pocl7, "etc/OpenCL/vendors") };
  const spoilt = (name, dump) => patched(name, dump, Buffer.from("spoilt"));
  for (const name of ["tiles", "language"]) passes([spoilt(name, `${name}.cl`)], driver);
  assert.match(run([spoilt("tiles", "tiles.cl")], { ...driver, CLAMP_NOSPIR: "1" }).stderr, /rejected the kernels/);
});

/** A copy of an executable in which some code starts differently. */
function patched(name, dump, start) {
  const executable = readFileSync(at(name));
  start.copy(executable, executable.indexOf(readFileSync(at(dump))));
  writeFileSync(at(`${name}-patched`), executable, { mode: 0o755 });
  return at(`${name}-patched`);
}

test("views keep their meaning through the CUDA driver", { skip: targets["emulated-cuda"].skip }, () => {
  const source = readFileSync(at("views.cl"), "utf8");
  const exported = [...source.matchAll(/^__kernel void (\w+)/gm)].map(
    ([, name]) => `extern "C" const EmulatedKernel emulated_${name} = Emulated<${name}>::kernel;`,
  );
  const header = join(import.meta.dirname, "emulated-opencl.h");
  execFileSync(
    "c++",
    ["-xc++", "-std=c++17", "-w", "-shared", "-fPIC", "-include", header, "-o", at("views.so"), "-"],
    {
      input: [source, ...exported].join("\n"),
    },
  );
  // The mock driver takes the path of a library in place of PTX. No runtime is forced, so CUDA must be chosen.
  const executable = patched("views", "views.ptx", Buffer.from(`${at("views.so")}\0`));
  passes([targets["emulated-cuda"].options.runner, executable]);
  assert.match(run([targets["emulated-cuda"].options.runner, at("views")]).stderr, /cannot load the program's PTX/);
});

test(
  "the PTX assembles, and is linked to the source",
  { skip: run(["ptxas", "--version"]).status !== 0 && "needs ptxas" },
  () => {
    const { stderr } = run(["ptxas", "-v", "-arch=sm_90", at("tiles.ptx"), "-o", at("tiles.cubin")]);
    assert.match(stderr, /multiply_kernel_1\n\s*0 bytes stack frame[^]*?512 bytes smem/);
    assert.match(readFileSync(at("tiles.ptx"), "utf8"), /\.file\s+\d+ ".*tiles\.cpp"/);
  },
);

test("AMD's code objects are whole, and describe their kernels", () => {
  const notes = run(["llvm-readelf-19", "--file-header", "--notes", at("tiles.gfx90a.hsaco")]).stdout;
  assert.match(notes, /OS\/ABI:\s+AMDGPU - HSA[^]*Type:\s+DYN/);
  assert.match(
    notes,
    /\.group_segment_fixed_size: 512[^]*?\.name:\s+multiply_kernel_1[^]*?reqd_workgroup_size:\s+- 64/,
  );
  assert.match(notes, /amdhsa\.target:\s+amdgcn-amd-amdhsa--gfx90a/);
  assert.equal(run(["llvm-nm-19", "--undefined-only", at("language.gfx1100.hsaco")]).stdout, "");
});

test("a runtime that is absent or unknown is an error", () => {
  for (const [runtime, message] of [
    ["HSA", /^Error: CLAMP_RUNTIME is HSA, which cannot run here\. No OpenCL driver offers an AMD GPU/],
    ["metal", /must be CUDA, HSA, CL12, CL11 or CPU/],
  ]) {
    const { status, stderr } = run([at("tiles")], { CLAMP_RUNTIME: runtime });
    assert.equal(status, 1);
    assert.match(stderr, message);
  }
});

test("with no driver at all, the CPU runs the kernels", () => void passes([at("tiles")], { OCL_ICD_VENDORS: tools }));

test("without clang, the command and the doctor say what to install", () => {
  const ask = (...args) =>
    run([process.execPath, join(import.meta.dirname, "../../cli/main.ts"), ...args], { PATH: tools });
  assert.match(ask("amp", at(file("any.cpp", ""))).stderr, /needs clang-19.*apt-get install clang-19/);
  assert.match(ask("doctor").stdout, /C\+\+ AMP +needs clang-19/);
});

describe("a program of two files", async () => {
  const kernel = (amount) => `static void bump(array_view<int> numbers) {
  parallel_for_each(numbers.extent, [=](index<1> i) restrict(amp) { numbers[i] += ${amount}; });
}`;
  const start = "#include <amp.h>\nusing namespace concurrency;\n";
  const other = file(
    "é other.cpp",
    `\uFEFF${start}${kernel(10)}\nvoid other(array_view<int> v) { bump(v); }`.replaceAll("\n", "\r\n"),
  );
  const main = file(
    "main.cpp",
    `${start}${kernel(1)}\nvoid other(array_view<int>);
int main() { std::vector<int> all(1000); array_view<int> v(all); bump(v), bump(v), other(v); std::cout << v[999]; }`,
  );
  const built = await buildAmp({ sources: [at(main), at(other)], output: at("two"), targets: ["cpu"] });

  async function profile(backend, env = {}) {
    const command = { program: at("two"), args: [], env };
    const facts = { path: at(main), origin: "compiled" };
    const executable = ampExecutable(built, {
      command,
      facts,
      target: { machine: thisMachine, backend, selector: "" },
    });
    return executable.profile({ repetitions: 2, input: { facts: {} } }, {});
  }

  test("is profiled with its kernels on their lines, and its copies under their names", async () => {
    const { run, code } = await profile("opencl", { CLAMP_RUNTIME: "CL11" });
    assert.equal(run.printed, "12");
    assert.equal(run.samplesUs.length, 2);
    assert.deepEqual(run.kernels.map(({ launches, sources: [{ file, line }] }) => [file, line, launches]).sort(), [
      [at(main), 4, 2],
      [at(other), 4, 1],
    ]);
    assert.deepEqual(
      run.copies.map(({ name, bytes }) => [name, bytes]),
      [
        ["numbers", 4000],
        ["numbers", 4000],
      ],
    );
    assert.equal(run.peakBytes, 4000);
    assert.match(Buffer.from(code[0].content).toString(), /__kernel void bump_kernel_1/);
  });

  for (const backend of ["opencl", "multicore"])
    test(`copies nothing where ${backend} shares the host's memory`, async () => {
      const { run } = await profile(backend);
      assert.deepEqual([run.printed, run.kernels.length, run.copies, run.peakBytes], ["12", 2, [], 0]);
    });
});
