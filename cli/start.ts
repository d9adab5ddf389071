/** Loads the bundled CLI through V8's code cache, which covers only modules that are loaded after it is enabled. */
import { createRequire, enableCompileCache } from "node:module";
import { dirname, join } from "node:path";
import { cacheFolder } from "../compiler/driver/folders.ts";

// The cache holds the functions that its first user called, so each subcommand has its own.
const [, self, subcommand = ""] = process.argv;
const isWork = /^[a-z][a-z-]*$/.test(subcommand) && !process.argv.includes("--help");
if (isWork) enableCompileCache(join(dirname(cacheFolder()), "code", subcommand));
createRequire(self)("./code/main.cjs");
