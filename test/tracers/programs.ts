/** Builds the programs that are traced in tests. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";

export const fixture = (name) => join(import.meta.dirname, "fixtures", name);

/** `flags` say how it reaches the OpenCL loader. */
export function buildScale(output, flags = ["-l:libOpenCL.so.1"]) {
  execFileSync("cc", ["-w", fixture("scale.c"), "-o", output, ...flags, "-ldl"]);
  return output;
}
