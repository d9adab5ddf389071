/** The libraries that `kenaz trace` loads into other programs. They declare what they use, and need no SDK. */
import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./set-up/tools.ts";
import type { Step } from "./stamps.ts";

const folder = "native/tracers";
const files = readdirSync(join(root, folder)).filter((name) => /\.(cc|h|map)$/.test(name));
const apis = ["opencl", "cupti"];
const libraryOf = (api: string) => `native/build/${api}-tracer.so`;

export const tracers: Step = {
  name: "the tracers",
  inputs: [
    ...files.map((name) => `${folder}/${name}`),
    ...["events.h", "opencl-api.h", "cuda-api.h"].map((name) => `compiler/runtime/${name}`),
  ],
  outputs: apis.map(libraryOf),
  run() {
    mkdirSync(join(root, "native/build"), { recursive: true });
    for (const api of apis) {
      const sources = files.filter((name) => name.endsWith(".cc") && name.startsWith(api));
      // As one unit, it builds three times as fast.
      const unit = [...sources.flatMap((name) => ["-include", `${folder}/${name}`]), `${folder}/stream.cc`];
      // A traced program may bring any C++ library, so a tracer has its own inside, and shows none of it.
      run("c++", [
        ...["-std=c++20", "-O2", "-Wall", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread", "-s"],
        ...["-static-libstdc++", "-static-libgcc", "-Wl,-z,nodelete,--gc-sections"],
        `-Wl,--version-script=${folder}/exports.map`,
        ...[...unit, "-ldl", "-o", `${libraryOf(api)}.partial`],
      ]);
      renameSync(join(root, `${libraryOf(api)}.partial`), join(root, libraryOf(api)));
    }
  },
};
