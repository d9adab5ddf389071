/** What a profiler needs beside an executable. It is plain JSON, which `--map` writes. */
import type { Build } from "./build.ts";

export type Generated = Omit<Build, "sources" | "warnings" | "timings"> & {
  /** Kenaz's passes, the C compiler and the linker. */
  readonly buildUs: number;
};

export function generatedBy({ sources, warnings, timings, ...generated }: Build): Generated {
  return { ...generated, buildUs: 1000 * (timings.compileMs + timings.linkMs) };
}
