/** Builds `dist/`. The CLI is `dist/kenaz` and `dist/cli/`; the app adds `dist/app/` and `dist/examples/`. */
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { prebuildRuntime } from "../compiler/driver/runtime.ts";
import { buildSnapshots, snapshotFlags, snapshots } from "./build-snapshots.ts";
import { tracers } from "./build-tracers.ts";
import { root, run } from "./set-up/tools.ts";
import { runIfStale, type Step } from "./stamps.ts";

const at = (path: string) => join(root, path);

function mirror(from: string, to: string): void {
  rmSync(at(to), { recursive: true, force: true });
  cpSync(at(from), at(to), { recursive: true, filter: (path) => !path.endsWith(".ts") });
}

const addonFile = "native/build/kenaz.node";
const nativeFiles = readdirSync(at("native")).map((name) => `native/${name}`);

const addon: Step = {
  name: "the addon",
  inputs: nativeFiles.filter((path) => /\.(cc|h)$/.test(path)),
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

const runtime: Step = {
  name: "the runtime",
  inputs: ["compiler/runtime", "compiler/driver"],
  outputs: ["compiler/prebuilt"],
  run: () => prebuildRuntime(at("compiler/prebuilt")),
};

/** What bundled code reads. `scripts/bundle.ts` makes it look in `dist/cli/`. */
const dataFiles = [
  "compiler/runtime",
  "compiler/prelude",
  "compiler/prebuilt",
  "profiles/analysis/ceilings.fut",
  "profiles/exchange/report/report.css",
  addonFile,
  ...tracers.outputs,
  "native/oclgrind",
];

const data: Step = {
  name: "the data files",
  inputs: dataFiles,
  outputs: ["dist/cli/compiler", "dist/cli/native", "dist/cli/packages"],
  run() {
    for (const path of dataFiles) mirror(path, `dist/cli/${path}`);
    const prebuild = `better-sqlite3/prebuilds/${process.platform}-${process.arch}.node`;
    mirror(`node_modules/${prebuild}`, `dist/cli/packages/${prebuild}`);
  },
};

const cli: Step = {
  name: "the CLI",
  inputs: ["cli", "compiler", "native", "profiles"],
  outputs: ["dist/kenaz", "dist/kenaz-oclgrind", "dist/cli/code", "dist/cli/start.cjs", snapshots],
  async run() {
    const { nodeBundle } = await import("./bundle.ts");
    rmSync(at(snapshots), { recursive: true, force: true });
    await nodeBundle("cli/main.ts", "dist/cli/code/main.cjs", { splits: true, otherEntries: ["cli/preloads.ts"] });
    await nodeBundle("cli/start.ts", "dist/cli/start.cjs");
    const built = { built_with: process.execPath, built_in: at("dist/cli") };
    const values = Object.entries({ ...built, snapshots: at(snapshots), snapshot_flags: snapshotFlags.join(" ") })
      .map(([name, value]) => `${name}='${value.replaceAll("'", "'\\''")}'\n`)
      .join("");
    const [findNode, launcher] = ["scripts/find-node.sh", "cli/launcher.sh"].map((path) =>
      readFileSync(at(path), "utf8"),
    );
    writeFileSync(at("dist/kenaz"), ["#!/bin/sh", findNode, values, launcher].join("\n"), { mode: 0o755 });
    cpSync(at("cli/kenaz-oclgrind"), at("dist/kenaz-oclgrind"));
    run("touch", ["-r", process.execPath, "dist/cli/node-time"]);
    await buildSnapshots();
  },
};

const app: Step = {
  name: "the app",
  inputs: ["compiler", "native", "profiles", "electron", "renderer", "examples"],
  outputs: ["dist/app", "dist/examples"],
  async run() {
    mirror("examples", "dist/examples");
    await (await import("./build-app.ts")).buildApp();
  },
};

export async function build(parts: "cli" | "all"): Promise<void> {
  for (const step of [addon, tracers, runtime, data, cli, ...(parts === "all" ? [app] : [])]) await runIfStale(step);
}
