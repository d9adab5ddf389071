/** The runs of `examples/advice/` on an H100, as `test/benchmarks/advice.ts` saves them: `slow` and `repaired` by name. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

export const adviceRuns = JSON.parse(
  gunzipSync(readFileSync(join(import.meta.dirname, "../fixtures/advice-h100.json.gz"))).toString(),
);

export const adviceFolder = join(import.meta.dirname, "../../examples/advice");
