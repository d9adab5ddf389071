/** The compilers to choose from: this Kenaz, the reference compiler's releases on `PATH`, and those registered. */
import { readdirSync, realpathSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { quote } from "shlex";
import { compilerVersion } from "../compiler-version.ts";
import { isExecutable } from "../external-tools.ts";
import { RunError } from "../failure.ts";
import type { Store } from "../store.ts";
import { anchored, ownName, parseCommand, versionOf, type Toolchain } from "./toolchain.ts";

export type Definition = Pick<Toolchain, "name" | "command" | "origin">;

export const builtIn: Definition = { name: ownName, command: ownName, origin: "built in" };

const registered = (store: Store): Definition[] =>
  store.query<Definition>("SELECT name, definition AS command, 'registered' AS origin FROM toolchains ORDER BY name");

const isFuthark = /^futhark(-?\d[\w.-]*|-nightly)?$/;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** A folder that is given relative to the working one is left out, as it may hold anyone's files. */
function onPath(): (Definition & { readonly file: string })[] {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .flatMap((folder) => namesIn(folder).flatMap((name) => (isFuthark.test(name) ? join(folder, name) : [])))
    .filter(isExecutable)
    .map(
      (path) => ({ name: basename(path), command: quote(path), origin: "on PATH", file: realpathSync(path) }) as const,
    );
  return found.filter((it, at) => found.findIndex(({ name }) => name === it.name) === at);
}

/** A registered name hides one on `PATH`, and a plain `futhark` is not listed if it is a link to a named release. */
export function listToolchains(store: Store): Promise<Toolchain[]> {
  const [own, found] = [registered(store), onPath()];
  const listed = found
    .filter(
      ({ name, file }) => name !== "futhark" || !found.some((other) => other.name !== name && other.file === file),
    )
    .filter(({ name }) => !own.some((other) => other.name === name))
    .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const kenaz = { ...builtIn, version: `Kenaz ${compilerVersion()}`, isUsable: true };
  return Promise.all([Promise.resolve(kenaz), ...[...listed, ...own].map(probe)]);
}

async function probe({ name, command, origin }: Definition): Promise<Toolchain> {
  try {
    return { name, command, origin, version: await versionOf(parseCommand(command)), isUsable: true };
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    return { name, command, origin, version: error.message, isUsable: false };
  }
}

export function findToolchain(store: Store, name = ownName): Definition {
  if (name === ownName) return builtIn;
  const known = [...registered(store), ...onPath()];
  const found = known.find((it) => it.name === name.normalize());
  if (found) return found;
  const names = [...new Set([ownName, ...known.map((it) => it.name)])].join(", ");
  throw new RunError("input", `There is no toolchain "${name}". These are known: ${names}.`);
}

/** Replaces one of the same name. Nothing is kept unless the command answers as a compiler does. */
export async function addToolchain(store: Store, typedName: string, typedCommand: string): Promise<Toolchain> {
  const name = typedName.trim().normalize();
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_.+@=-]{0,39}$/u.test(name)) {
    throw new RunError(
      "input",
      "A toolchain's name is up to 40 letters, digits and _ . + @ = -, and starts with a letter or digit.",
    );
  }
  if (name === ownName) throw new RunError("input", `The name "${ownName}" is this compiler's. Choose another.`);
  const command = anchored(typedCommand.trim());
  const version = await versionOf(parseCommand(command));
  store.execute("INSERT OR REPLACE INTO toolchains (name, definition) VALUES (?, ?)", name, command);
  return { name, command, origin: "registered", version, isUsable: true };
}

export function removeToolchain(store: Store, name: string): void {
  const { origin } = findToolchain(store, name);
  if (origin !== "registered")
    throw new RunError("input", `"${name}" is ${origin}, and only a registered toolchain can be removed.`);
  store.execute("DELETE FROM toolchains WHERE name = ?", name.normalize());
}
