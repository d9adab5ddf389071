/** Loaded before each test file, which then need not strip the compiler's types again. Its children are left as they are. */
import { enableCompileCache } from "node:module";
import { join } from "node:path";

enableCompileCache(join(import.meta.dirname, "../node_modules/.cache/node"));
