/** Where this copy of Kenaz is. Bundled code believes itself to be under `dist/cli/`. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { RunError } from "../profiles/failure.ts";

/** The `dist/` of a copy that has the app. */
export function distFolder(): string {
  const dist = join(import.meta.dirname, "../..");
  if (existsSync(join(dist, "app/main.cjs"))) return dist;
  throw new RunError("tool", "This copy of Kenaz has no app. In a checkout, run: npm start");
}

/** In the packaged app, `dist/` is under `resources/app/`. */
export const packagedExecutable = (dist: string): string | undefined =>
  ["../../../kenaz-app", "../../../MacOS/Kenaz"].map((path) => join(dist, path)).find((path) => existsSync(path));
