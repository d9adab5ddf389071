/**
 * Kills the measured program, the engine, the page and the app in turn, and fails if anything is lost or orphaned.
 *
 *   xvfb-run -a node test/benchmarks/kills.ts [KILLS] [SEED]      after npm run build
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { killRepeatedly } from "../surviving/kills.ts";

const [count = 200, seed = 1] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), "kenaz-kills-"));

await killRepeatedly(folder, count, seed, (round, { runs, keys, lostAgesMs }) => {
  if ((round + 1) % 4 !== 0 && round + 1 !== count) return;
  const oldest =
    lostAgesMs.length > 0 ? `, the oldest typed ${Math.max(...lostAgesMs).toFixed(0)} ms before the kill` : "";
  console.log(
    `${round + 1} kills: all ${runs.size} runs are whole; ${lostAgesMs.length} of ${keys} keys lost${oldest}`,
  );
});
rmSync(folder, { recursive: true });
