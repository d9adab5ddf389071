/** The shell script `dist/kenaz`, and the start-up snapshots of the checkout's own copy. */
import { globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { preloads } from "../cli/preloads.ts";
import { at, run, SetUpError } from "./set-up/tools.ts";
import type { Step } from "./stamps.ts";

export function writeLauncher(build: string): void {
  const cases = Object.entries(preloads)
    .map(
      ([name, { commands }]) =>
        commands.length > 0 &&
        `  ${commands.map((it) => (it.includes(":") ? it : `${it}:*`)).join(" | ")}) group=${name} ;;\n`,
    )
    .filter(Boolean);
  const values = `build=${build}\ncase \${1:-}:\${2:-} in\n${cases.join("")}  *) group=others ;;\nesac\n`;
  const parts = ["scripts/find-node.sh", "cli/snapshots.sh", "cli/launcher.sh"].map((path) =>
    readFileSync(at(path), "utf8"),
  );
  writeFileSync(at("dist/kenaz"), ["#!/bin/sh", values, ...parts].join("\n"), { mode: 0o755 });
}

const starts = "node_modules/.cache/kenaz/starts";

/** The launcher makes each on first use. Here that use is part of the build. */
export const snapshots: Step = {
  name: "the snapshots",
  inputs: ["dist/kenaz"],
  outputs: [starts],
  run() {
    rmSync(at(starts), { recursive: true, force: true });
    const env = {
      ...process.env,
      XDG_CACHE_HOME: at("node_modules/.cache"),
      KENAZ_NODE: process.execPath,
      NODE_OPTIONS: undefined,
    };
    for (const { commands } of Object.values(preloads)) {
      run(at("dist/kenaz"), [...commands.slice(0, 1), "--version"], { env, stdio: ["ignore", "ignore", "inherit"] });
    }
    for (const log of globSync(`${starts}/*/*.failed`, { cwd: at("") })) {
      throw new SetUpError(`A snapshot could not be made.\n${readFileSync(at(log), "utf8")}`);
    }
  },
};
