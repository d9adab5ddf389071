/**
 * Run by `node --build-snapshot`. The compiling commands start from the heap that it leaves, which spares them Node.js's
 * own start, compiling the bundle, and checking the prelude. No module of theirs may read its surroundings as it loads.
 */
import "node:tty";
import { setFlagsFromString, startupSnapshot } from "node:v8";
import { checkFile } from "../compiler/driver/sources.ts";
import { compiling } from "./commands/compiling.ts";
import "./compile.ts";
import "./dev.ts";
import { main } from "./program.ts";

checkFile("empty.fut", { "empty.fut": "" });
setFlagsFromString("--lazy");
startupSnapshot.setDeserializeMainFunction(() => main({ compiling }));
