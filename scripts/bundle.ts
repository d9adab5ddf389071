/** Bundles code for Node.js or Electron's main process under `dist/`. */
import { rmSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { build, type Plugin } from "rolldown";
import { compilerVersion } from "../profiles/compiler-version.ts";
import { licencesIn } from "./licences.ts";
import { root, SetUpError } from "./set-up/tools.ts";

/** Holds the files that bundled code reads, each where it is in the source tree. */
const dataFolder = join(root, "dist", "cli");

/** Makes each module believe that it is in `dataFolder`, so that it finds its files both bundled and not. */
const relocateModules = (outputFolder: string): Plugin => ({
  name: "relocate-modules",
  transform: {
    filter: { id: [/\.ts$/, /better-sqlite3\/lib\/binding\.js$/], code: /dirname/ },
    handler(code, path) {
      const folder = join(dataFolder, relative(root, dirname(path)).replace("node_modules", "packages"));
      const found = `require("node:path").join(__dirname, ${JSON.stringify(relative(outputFolder, folder))})`;
      return code.replaceAll(path.endsWith(".ts") ? "import.meta.dirname" : "__dirname", found);
    },
  },
});

/** A bundle lacks the sources that the version is a hash of. */
const fixVersion: Plugin = {
  name: "fix-version",
  load: {
    filter: { id: /profiles\/compiler-version\.ts$/ },
    handler: () => `export const compilerVersion = () => ${JSON.stringify(compilerVersion())};`,
  },
};

/** Commander needs this module only for subcommands that are programs of their own, and loading it slows every start. */
const spareCommander: Plugin = {
  name: "spare-commander",
  transform: {
    filter: { id: /commander\/lib\/command\.js$/ },
    handler: (code) =>
      code.replace("import childProcess from 'node:child_process';", "const childProcess = undefined;"),
  },
};

/** V8 keeps a text in twice the space, and reads it more slowly, if any of it is not ASCII. */
const onlyAscii: Plugin = {
  name: "only-ascii",
  generateBundle(_, files) {
    const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
    for (const file of Object.values(files)) {
      if (file.type === "chunk") file.code = file.code.replace(/[\u0080-\uffff]/g, escaped);
    }
  },
};

/** With `splits`, what is imported dynamically goes in files of its own, and the bundle takes over its whole folder. */
export async function nodeBundle(
  entry: string,
  outfile: string,
  { splits = false, otherEntries = [] as readonly string[] } = {},
): Promise<void> {
  const dir = dirname(resolve(root, outfile));
  if (splits) rmSync(dir, { recursive: true, force: true });
  await build({
    cwd: root,
    input: [entry, ...otherEntries],
    platform: "node",
    external: ["electron"],
    transform: { target: "node22.12" },
    plugins: [
      fixVersion,
      spareCommander,
      onlyAscii,
      relocateModules(dir),
      licencesIn(`${basename(outfile, ".cjs")}.licences.txt`),
    ],
    onLog: (level, log, handle) => handle(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log),
    output: {
      dir,
      format: "cjs",
      strict: true,
      entryFileNames: splits ? "[name].cjs" : basename(outfile),
      chunkFileNames: "[name].cjs",
      codeSplitting: splits,
      comments: false,
      dynamicImportInCjs: false,
    },
  }).catch((cause: unknown) => {
    throw new SetUpError(`${entry} could not be bundled.\n${(cause as Error).message}`, { cause });
  });
}
