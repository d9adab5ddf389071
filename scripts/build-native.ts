/** The steps of the build that call the C and C++ compilers. */
import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { prebuildRuntime } from "../compiler/driver/runtime.ts";
import { at, run } from "./set-up/tools.ts";
import type { Step } from "./stamps.ts";

const script = "scripts/build-native.ts";

const addonFile = "native/build/kenaz.node";
const nativeFiles = readdirSync(at("native")).map((name) => `native/${name}`);

export const addon: Step = {
  name: "the addon",
  inputs: [script, "node_modules/node-addon-api/package.json", ...nativeFiles.filter((path) => /\.(cc|h)$/.test(path))],
  outputs: [addonFile],
  run() {
    mkdirSync(at("native/build"), { recursive: true });
    // With its own C++ library inside, the addon loads on hosts whose one is older.
    const linking =
      process.platform === "darwin"
        ? ["-undefined", "dynamic_lookup"]
        : ["-static-libstdc++", "-static-libgcc", "-Wl,--exclude-libs,ALL,--gc-sections", "-s"];
    run("c++", [
      ...["-std=c++17", "-O2", "-Wall", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread", ...linking],
      ...["-DNAPI_VERSION=8", "-DNAPI_DISABLE_CPP_EXCEPTIONS"],
      ...["-isystem", "node_modules/node-addon-api", "-isystem", "node_modules/node-api-headers/include"],
      ...[...nativeFiles.filter((path) => path.endsWith(".cc")), "-o", `${addonFile}.partial`],
    ]);
    renameSync(at(`${addonFile}.partial`), at(addonFile));
  },
};

export const runtime: Step = {
  name: "the runtime",
  inputs: ["compiler/runtime", "compiler/driver"],
  outputs: ["compiler/prebuilt"],
  run: () => prebuildRuntime(at("compiler/prebuilt")),
};

const folder = "native/tracers";
const files = readdirSync(at(folder)).filter((name) => /\.(cc|h|map)$/.test(name));
const apis = ["opencl", "cupti"];
const libraryOf = (api: string) => `native/build/${api}-tracer.so`;

/** The libraries that `kenaz trace` loads into other programs. They declare what they use, and need no SDK. */
export const tracers: Step = {
  name: "the tracers",
  inputs: [
    script,
    ...files.map((name) => `${folder}/${name}`),
    ...["events.h", "opencl-api.h", "cuda-api.h"].map((name) => `compiler/runtime/${name}`),
  ],
  outputs: apis.map(libraryOf),
  run() {
    mkdirSync(at("native/build"), { recursive: true });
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
      renameSync(at(`${libraryOf(api)}.partial`), at(libraryOf(api)));
    }
  },
};
