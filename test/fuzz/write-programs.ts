/** `node test/fuzz/write-programs.ts FOLDER COUNT` writes generated programs for `kenaz test` to run elsewhere. */
import * as fc from "fast-check";
import { entries, writeProgram } from "./programs.ts";
import { seed } from "./settings.ts";

const [folder, count] = process.argv.slice(2);
if (!(Number(count) > 0)) throw new Error("Give a folder and a number of programs.");
for (let next = seed; next < seed + Number(count); next++) {
  await writeProgram(folder, `seed${next}`, await fc.sample(entries, { seed: next, numRuns: 10 }));
}
