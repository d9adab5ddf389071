/**
 * Executables for a remote host, which has its own processor and C library. What stands for one on this machine is
 * its recipe: the generated code, which any host can build.
 */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { runtimeFolder } from "../../compiler/driver/folders.ts";
import { embedding, hostFlags, type LinkOptions } from "../../compiler/driver/link.ts";
import {
  hashOfRuntime,
  libraryFlags,
  readRuntimeFile,
  runtimeFlags,
  sourcesOf,
  type Part,
} from "../../compiler/driver/runtime.ts";
import { isCpu } from "../../compiler/program-map.ts";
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

function sendRuntime(host: Host): Promise<string> {
  const texts = readdirSync(runtimeFolder).map((name) => [name, readRuntimeFile(name)] as const);
  return host.sendBytes(archiveOf(Object.fromEntries(texts)).text);
}

/** With the host's own `CC` and `CFLAGS`. */
const compiler = (flags: readonly string[]): Script => sh`\${CC:-cc} ${flags} $CFLAGS`;

function buildRuntime(host: Host, part: Part): Promise<string> {
  const hash = hashOfRuntime();
  const [flags, names] = [[...runtimeFlags, `-DKZ_RUNTIME_IDENTITY="${part}-${hash.slice(0, 24)}"`], sourcesOf[part]];
  const build = sh`printf '%s.c\\n' ${names} | xargs -n 1 -P "$(nproc)" ${compiler(flags)} -c
    ${compiler(["-r", "-nostdlib"])} ./*.o -o product`;
  return host.make([hash, build], async () => sh`. ${await sendRuntime(host)}\n${build}`);
}

/** Gives the executable's path on the host. */
export function buildRecipe(host: Host, recipe: Recipe): Promise<string> {
  const { backend, hostCode, deviceCode, isServer } = recipe;
  const flags = hostFlags(backend).map((flag) => flag.replace(runtimeFolder, "."));
  return host.make([hashOfRuntime(), flags, backend, hostCode, deviceCode, isServer], async () => {
    const parts: Part[] = isServer ? [backend, "server"] : [backend];
    const objects = await Promise.all(parts.map((part) => buildRuntime(host, part)));
    const program = isCpu(backend) ? hostCode : hostCode + embedding("device-code");
    const own = archiveOf({ "program.c": program, "device-code": deviceCode }).text;
    return sh`. ${await sendRuntime(host)}; . ${await host.sendBytes(own)}
      ${compiler(flags)} program.c ${objects} -o product ${libraryFlags}`;
  });
}
