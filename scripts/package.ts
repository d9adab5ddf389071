/** Packages the built app into `release/`. */
import { dirname, join } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { electronExecutable } from "./set-up/electron.ts";
import { root, run, runPackage } from "./set-up/tools.ts";

/** Any arguments are electron-builder's. Without them, Linux gets the folder and an archive of it. */
export function packageApp(args: readonly string[]): void {
  const isLinux = process.platform === "linux";
  const runtime = isLinux ? [`--config.electronDist=${dirname(electronExecutable())}`] : [];
  runPackage("electron-builder", ["--publish=never", ...runtime, ...args]);
  if (!isLinux || args.length > 0) return;

  // electron-builder would download an archiver.
  const name = `kenaz-${manifest.version}-linux-${process.arch}`;
  const folder = process.arch === "x64" ? "linux-unpacked" : `linux-${process.arch}-unpacked`;
  const flags = ["--owner=0", "--group=0", "--mode=go=u-w", `--transform=s/^${folder}/${name}/S`];
  run("tar", [...flags, "-czf", `${name}.tar.gz`, folder], { cwd: join(root, "release") });
  console.error(`Made release/${folder}/ and release/${name}.tar.gz`);
}
