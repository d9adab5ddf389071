/** `kenaz pkg`. */
import type { Command } from "commander";
import type { PkgOptions } from "../pkg.ts";
import type { Declaration } from "./declaration.ts";

const work = () => import("../pkg.ts");

function declarePkg(pkg: Command): void {
  const options = () => pkg.opts<PkgOptions>();
  const verb = (usage: string, description: string) => pkg.command(usage).description(description);
  pkg.enablePositionalOptions(false).option("-v, --verbose", "say what is fetched and installed");
  verb("add <package> [version]", "require a package, by default in its newest version").action(
    async (path: string, version: string | undefined) => (await work()).add(path, version, options()),
  );
  verb("remove <package>", "stop requiring a package").action(async (path: string) => (await work()).remove(path));
  verb("sync", "replace all of lib/, but for your own package, with what is required").action(async () =>
    (await work()).sync(options()),
  );
  verb("upgrade", "require the newest version of each package").action(async () => (await work()).upgrade(options()));
  verb("check", "check futhark.pkg, and list the versions that sync would take").action(async () =>
    (await work()).check(options()),
  );
  verb("versions <package>", "list a package's releases").action(async (path: string) =>
    (await work()).versions(path, options()),
  );
  verb("init <package>", "start a package of your own").action(async (path: string) => (await work()).init(path));
  verb("fmt", "tidy futhark.pkg, and keep its comments").action(async () => (await work()).fmt());
}

export const packages: Declaration = {
  name: "pkg",
  description: "manage the packages in futhark.pkg and lib/",
  example: "kenaz pkg add github.com/diku-dk/sorts && kenaz pkg sync",
  declare: declarePkg,
};
