/** Tells one build of the compiler from another. In a bundle this module is replaced by its answer. */
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import manifest from "../package.json" with { type: "json" };

/** The release, then a hash of the compiler's sources: `0.1.0+3f9c01ab2d`. */
export function compilerVersion(): string {
  const folder = join(import.meta.dirname, "../compiler");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    /\.(ts|c|h|fut)$/.test(name),
  );
  const hash = createHash("sha256");
  for (const name of names.sort()) hash.update(name).update(readFileSync(join(folder, name)));
  return `${manifest.version}+${hash.digest("hex").slice(0, 10)}`;
}
