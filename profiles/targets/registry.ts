/** The targets that the user has added. They are the user's own, so no project can bring one. */
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { configFolder, makeFolder } from "../../compiler/driver/folders.ts";
import type { Device } from "../devices.ts";
import { RunError } from "../failure.ts";
import { localName, type KnownTarget, type TargetDefinition } from "./shapes.ts";

const registryFile = () => join(configFolder(), "targets.json");

const options = ["ssh", "slurm", "setup", "folder"] as const;

/** What is wrong with a definition, which may have been edited by hand. */
function faultOf(target: Partial<Record<string, unknown>>): string | undefined {
  const { name, host } = target;
  if (typeof name !== "string" || !/^[\p{L}\p{N}][\p{L}\p{N}_.+-]{0,39}$/u.test(name))
    return "A target's name is up to 40 letters, digits and _ . + -, and starts with a letter or digit.";
  if (name === localName) return `The name "${localName}" is this machine's. Choose another.`;
  // A user's ssh configuration may put the host's name into a shell command, with no quotes.
  if (typeof host !== "string" || !/^[\p{L}\p{N}_[][\p{L}\p{N}_.@:%/+[\]-]*$/u.test(host))
    return `A host is written as ssh takes it, such as gpu1 or me@gpu1.example.org, and not ${JSON.stringify(host)}.`;
  if (!Array.isArray(target.devices ?? [])) return `The "devices" of ${name} must be a list.`;
  const odd = options.find((option) => !["string", "undefined"].includes(typeof target[option]));
  return odd && `The "${odd}" of ${name} must be text.`;
}

export function listTargets(): KnownTarget[] {
  const file = registryFile();
  if (!existsSync(file)) return [];
  try {
    const targets: unknown = JSON.parse(new TextDecoder().decode(readFileSync(file)));
    const fault = Array.isArray(targets)
      ? targets.map((it) => faultOf({ ...it } as object)).find(Boolean)
      : "It is not a list.";
    if (fault) throw new Error(fault);
    return targets as KnownTarget[];
  } catch (error) {
    throw new RunError("input", `Cannot read the targets in ${file}. ${(error as Error).message}`);
  }
}

export function findTarget(name: string): TargetDefinition {
  const targets = listTargets();
  const found = targets.find((it) => it.name === name.normalize());
  const names = [localName, ...targets.map((it) => it.name)].join(", ");
  if (!found) throw new RunError("input", `There is no target "${name}". These are known: ${names}.`);
  const { devices: _devices, ...definition } = found;
  return definition;
}

/** Takes out the one of that name, and puts in any that is given. */
function replace(name: string, ...added: KnownTarget[]): void {
  const targets = [...listTargets().filter((it) => it.name !== name), ...added];
  const [file, partial] = [registryFile(), `${registryFile()}.${process.pid}`];
  makeFolder(dirname(file), 0o700);
  targets.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  writeFileSync(partial, `${JSON.stringify(targets, null, 2)}\n`, { mode: 0o600, flush: true });
  renameSync(partial, file);
}

export const remember = (target: TargetDefinition, devices: readonly Device[]): void =>
  replace(target.name, { ...target, devices: devices.map(({ backend, id, name }) => ({ backend, id, name })) });

export function checked(typed: TargetDefinition): TargetDefinition {
  const target = { ...typed, name: typed.name.trim().normalize(), host: typed.host.trim() };
  const fault = faultOf(target);
  if (fault) throw new RunError("input", fault);
  return target;
}

export function removeTarget(name: string): void {
  if (name === localName) throw new RunError("input", "This machine is always a target.");
  replace(findTarget(name).name);
}
