/**
 * Executables for a remote host, which has its own processor and C library. What stands for one on this machine is
 * its recipe: the generated code, which any host can build.
 */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { runtimeFolder } from "../../compiler/driver/folders.ts";
import { embedding, hostFlags, type LinkOptions } from "../../compiler/driver/link.ts";
import { libraryFlags, readRuntimeFile, runtimeFlags, sourcesOf, type Part } from "../../compiler/driver/runtime.ts";
import { isCpu } from "../../compiler/program-map.ts";
import { hashOf } from "../parts.ts";
import type { Host } from "./host.ts";
import { archiveOf, sh, type Script } from "./shell.ts";

export type Recipe = Omit<LinkOptions, "output" | "signal">;

const heading = "Kenaz recipe\n";

export function writeRecipe({ output, signal: _signal, ...recipe }: LinkOptions): Recipe {
  writeFileSync(output, heading + JSON.stringify(recipe));
  return recipe;
}

/** Nothing if the file is a real executable. */
export function readRecipe(path: string): Recipe | undefined {
  const content = readFileSync(path);
  if (content.toString("latin1", 0, heading.length) !== heading) return undefined;
  return JSON.parse(content.toString("utf8", heading.length)) as Recipe;
}

let runtime: { readonly archive: string; readonly hash: string } | undefined;

function runtimeSources() {
  if (runtime) return runtime;
  const { text } = archiveOf(Object.fromEntries(readdirSync(runtimeFolder).map((it) => [it, readRuntimeFile(it)])));
  return (runtime = { archive: text, hash: hashOf(text) });
}

/** With the host's own `CC` and `CFLAGS`. */
const compiler = (flags: readonly string[]): Script => sh`\${CC:-cc} ${flags} $CFLAGS`;

function buildRuntime(host: Host, part: Part): Promise<string> {
  const { archive, hash } = runtimeSources();
  const [flags, names] = [[...runtimeFlags, `-DKZ_RUNTIME_IDENTITY="${part}-${hash.slice(0, 24)}"`], sourcesOf[part]];
  const build = sh`printf '%s.c\\n' ${names} | xargs -n 1 -P "$(nproc)" ${compiler(flags)} -c
    ${compiler(["-r", "-nostdlib"])} ./*.o -o product`;
  return host.make([hash, build], async () => sh`. ${await host.sendBytes(archive)}\n${build}`);
}

/** Gives the executable's path on the host. */
export function buildRecipe(host: Host, recipe: Recipe): Promise<string> {
  const { backend, hostCode, deviceCode, isServer } = recipe;
  const { archive, hash } = runtimeSources();
  const flags = hostFlags(backend).map((flag) => flag.replace(runtimeFolder, "."));
  return host.make([hash, flags, backend, hostCode, deviceCode, isServer], async () => {
    const parts: Part[] = isServer ? [backend, "server"] : [backend];
    const objects = await Promise.all(parts.map((part) => buildRuntime(host, part)));
    const program = isCpu(backend) ? hostCode : hostCode + embedding("device-code");
    const own = archiveOf({ "program.c": program, "device-code": deviceCode }).text;
    return sh`. ${await host.sendBytes(archive)}; . ${await host.sendBytes(own)}
      ${compiler(flags)} -c program.c
      ${compiler([])} program.o ${objects} -o product ${libraryFlags}`;
  });
}
