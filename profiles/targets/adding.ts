/** Adds a target, which takes connecting to it. */
import { rankedDevices, type Device } from "../devices.ts";
import type { Control } from "../trial.ts";
import { withRemote } from "./pool.ts";
import { checked, remember } from "./registry.ts";
import type { TargetDefinition } from "./shapes.ts";

/** Replaces one of the same name, and gives its devices. Nothing is kept unless a program can run there. */
export async function addTarget(typed: TargetDefinition, control: Control): Promise<Device[]> {
  const target = checked(typed);
  const devices = await withRemote(target, control, rankedDevices);
  remember(target, devices);
  return devices;
}
