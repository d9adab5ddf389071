/** `kenaz amp`. */
import { writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { buildAmp } from "../amp/build.ts";
import { splitArguments } from "../amp/flags.ts";
import type { Target } from "../amp/target-names.ts";
import type { Dump } from "../amp/targets.ts";
import { BuildError } from "../compiler/build-error.ts";
import { makeFolder } from "../compiler/driver/folders.ts";
import { reportWarnings } from "./check.ts";
import { warn } from "./report.ts";

export interface AmpFlags {
  readonly o?: string;
  readonly object?: true;
  readonly targets?: Target[];
  readonly amdGpu?: string[];
  readonly dump?: string;
}

const endingOf = ({ target, name }: Dump) =>
  target === "hsa" ? `${name}.hsaco` : { ir: "ll", opencl: "cl", ptx: "ptx", spirv: "spv" }[target];

export async function compileAmp(words: readonly string[], options: AmpFlags): Promise<void> {
  const { files: sources, flags } = splitArguments(words);
  if (sources.length === 0) throw new BuildError("There is no source file to compile.");
  const { dir, name } = parse(sources[0]);
  const { object: isObject, targets, amdGpu: amdGpus, dump } = options;
  const output = options.o ?? join(dir, isObject ? `${name}.o` : name);
  const build = await buildAmp({ sources, flags, output, isObject, targets, amdGpus });
  reportWarnings(build.warnings, {});
  if (dump === undefined) return;
  // The executable runs without them, so they are missed only here.
  build.omitted.forEach(warn);
  makeFolder(dump);
  for (const each of build.dumps)
    writeFileSync(join(dump, `${parse(each.source).name}.${endingOf(each)}`), each.content);
}
