/** Builds `dist/`. The CLI is `dist/kenaz` and `dist/cli/`; the app adds `dist/app/`, `dist/desktop/` and `dist/examples/`. */
import { cpSync, rmSync } from "node:fs";
import { snapshots, writeLauncher } from "./build-launcher.ts";
import { addon, runtime, tracers } from "./build-native.ts";
import { at } from "./set-up/tools.ts";
import { runIfStale, type Step } from "./stamps.ts";

function mirror(from: string, to: string): void {
  rmSync(at(to), { recursive: true, force: true });
  cpSync(at(from), at(to), { recursive: true, filter: (path) => !path.endsWith(".ts") });
}

/** What bundled code reads. `scripts/bundle.ts` makes it look in `dist/cli/`. */
const dataFiles = [
  "compiler/runtime",
  "compiler/prelude",
  "compiler/prebuilt",
  "amp/include",
  "amp/runtime",
  "amp/device/kernel.h",
  "profiles/analysis/ceilings.fut",
  "profiles/targets/session.sh",
  "profiles/colours.css",
  "profiles/exchange/report/report.css",
  ...addon.outputs,
  ...tracers.outputs,
  "native/oclgrind",
];

const recipe = ["scripts", "package.json", "package-lock.json"];

const data: Step = {
  name: "the data files",
  inputs: [...recipe, ...dataFiles],
  outputs: ["dist/cli/compiler", "dist/cli/native", "dist/cli/packages"],
  run() {
    for (const path of dataFiles) mirror(path, `dist/cli/${path}`);
    const prebuild = `better-sqlite3/prebuilds/${process.platform}-${process.arch}.node`;
    mirror(`node_modules/${prebuild}`, `dist/cli/packages/${prebuild}`);
  },
};

const cli: Step = {
  name: "the CLI",
  inputs: [...recipe, "amp", "cli", "compiler", "desktop", "native", "profiles"],
  outputs: ["dist/kenaz", "dist/kenaz-oclgrind", "dist/cli/code", "dist/cli/start.cjs", "dist/cli/snapshot.cjs"],
  async run(fingerprint) {
    const { nodeBundle } = await import("./bundle.ts");
    await nodeBundle("cli/main.ts", "dist/cli/code/main.cjs", { splits: true, otherEntries: ["cli/preloads.ts"] });
    for (const name of ["start", "snapshot"]) await nodeBundle(`cli/${name}.ts`, `dist/cli/${name}.cjs`);
    writeLauncher(fingerprint.slice(0, 16));
    cpSync(at("cli/kenaz-oclgrind"), at("dist/kenaz-oclgrind"));
  },
};

const app: Step = {
  name: "the app",
  inputs: [...recipe, "amp", "compiler", "native", "profiles", "electron", "renderer", "desktop", "examples"],
  outputs: ["dist/app", "dist/desktop", "dist/examples"],
  async run() {
    for (const folder of ["desktop", "examples"]) mirror(folder, `dist/${folder}`);
    await (await import("./build-app.ts")).buildApp();
  },
};

const common = [addon, tracers, runtime, data, cli];

/** Snapshots suit only this copy, so what is built to be installed elsewhere has none. */
const steps = { cli: [...common, snapshots], all: [...common, snapshots, app], portable: [...common, app] };
export type Parts = keyof typeof steps;

export async function build(parts: Parts): Promise<void> {
  for (const step of steps[parts]) await runIfStale(step);
}
