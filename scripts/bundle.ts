/** Bundles code for Node.js or Electron's main process into one file under `dist/`. */
import { readFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { compilerVersion } from "../profiles/compiler-version.ts";
import { root, SetUpError } from "./set-up/tools.ts";

/** Holds the files that bundled code reads, each where it is in the source tree. */
const dataFolder = join(root, "dist", "cli");

/** Makes each module believe that it is in `dataFolder`, so that it finds its files both bundled and not. */
const relocateModules = (outfile: string): Plugin => ({
  name: "relocate-modules",
  setup(bundler) {
    const folderOf = (path: string) => {
      const folder = join(dataFolder, relative(root, dirname(path)).replace("node_modules", "packages"));
      return `require("node:path").join(__dirname, ${JSON.stringify(relative(dirname(outfile), folder))})`;
    };
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replaceAll("import.meta.dirname", folderOf(path)),
      loader: "ts",
    }));
    bundler.onLoad({ filter: /better-sqlite3\/lib\/binding\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replaceAll("__dirname", folderOf(path)),
    }));
  },
});

/** A bundle lacks the sources that the version is a hash of. */
const fixVersion: Plugin = {
  name: "fix-version",
  setup(bundler) {
    bundler.onLoad({ filter: /profiles\/compiler-version\.ts$/ }, () => ({
      contents: `export const compilerVersion = () => ${JSON.stringify(compilerVersion())};`,
    }));
  },
};

export async function nodeBundle(entry: string, outfile: string): Promise<void> {
  await build({
    absWorkingDir: root,
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node22.12",
    external: ["electron"],
    logLevel: "warning",
    logOverride: { "empty-import-meta": "error" },
    plugins: [fixVersion, relocateModules(resolve(root, outfile))],
  }).catch((cause: unknown) => {
    throw new SetUpError(`${entry} could not be bundled.`, { cause });
  });
}
