/** The runtime declares the drivers' interfaces itself. The C compiler compares them with their makers' headers. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { runtimeFolder } from "../../compiler/driver/folders.ts";
import { includeFolderOf } from "./harness.ts";

const interfaces = [
  ["CL/cl_ext.h", existsSync("/usr/include/CL/cl.h") && "/usr/include", "opencl-api.h", "OPENCL", true],
  ["cuda.h", includeFolderOf("cuda.h"), "cuda-api.h", "CUDA", true],
  ["cuda.h", includeFolderOf("cuda.h"), "cuda-api.h", "CUDA_LAUNCH", true],
  ["cuda.h", includeFolderOf("cuda.h"), "cuda-api.h", "CUDA_OVERLAP", false],
  ["nvrtc.h", includeFolderOf("nvrtc.h"), "cuda-api.h", "NVRTC", false],
];

for (const [theirs, folder, ours, name, hasConstants] of interfaces) {
  test(`the ${name} part of ${ours} agrees with ${theirs}`, { skip: !folder && `needs ${theirs}` }, () => {
    const input = `
      #include <${theirs}>
      #include "${ours}"
      #define SAME_VALUE(name, value) _Static_assert(name == value, #name);
      #define SAME_TYPE(result, name, parameters) \\
        _Static_assert(__builtin_types_compatible_p(__typeof__(&name), result(*) parameters), #name);
      KZ_${name}_FUNCTIONS(SAME_TYPE)
      ${hasConstants ? `KZ_${name}_CONSTANTS(SAME_VALUE)` : ""}
    `;
    const flags = ["-fsyntax-only", "-w", "-DCL_TARGET_OPENCL_VERSION=120", "-I", folder, "-iquote", runtimeFolder];
    const { status, stderr } = spawnSync("cc", [...flags, "-xc", "-"], { input, encoding: "utf8" });
    assert.deepEqual([status, stderr], [0, ""]);
  });
}
