/** Which device a run uses. */
import type { Device as ListedDevice } from "../compiler/driver/devices.ts";
import { type Backend, isCpu } from "../compiler/program-map.ts";
import { RunError } from "./failure.ts";
import type { RunRequest } from "./run.ts";
import { thisMachine, type Machine } from "./targets/machine.ts";

export interface Device extends ListedDevice {
  /** For a request's `device`. Unique within a back end. */
  readonly id: string;
}

const preference = ["cuda gpu", "opencl gpu", "opencl other", "opencl cpu", "multicore cpu", "c cpu"];

export function rankDevices(devices: readonly ListedDevice[]): Device[] {
  const rank = ({ backend, kind }: ListedDevice) => preference.indexOf(`${backend} ${kind}`);
  return devices
    .toSorted((a, b) => rank(a) - rank(b) || b.computeUnits - a.computeUnits)
    .map((device) => ({ ...device, id: device.selector }));
}

/** Best first. Rejects with a `RunError` if there is none, which takes a missing C compiler. */
export async function rankedDevices(machine = thisMachine): Promise<Device[]> {
  const { devices, missing } = await machine.listDevices();
  if (devices.length === 0) throw new RunError("tool", missing[0].reason);
  return rankDevices(devices);
}

/** A machine, and one of its devices. */
export interface Target {
  readonly machine: Machine;
  readonly backend: Backend;
  /** For the executable's `-d`. If empty, it chooses. */
  readonly selector: string;
}

/** Asking every driver for its devices is slow, so a request that names its back end is taken at its word. */
export async function chooseTarget(
  { backend, device = "" }: Pick<RunRequest, "backend" | "device">,
  machine = thisMachine,
): Promise<Target> {
  if (backend) return { machine, backend, selector: isCpu(backend) ? "" : device };
  const devices = await rankedDevices(machine);
  const wanted = device.toLowerCase();
  const chosen = devices.find(({ id, name }) => id === device || name.toLowerCase().includes(wanted));
  if (chosen) return { machine, backend: chosen.backend, selector: chosen.selector };
  const names = devices.map(({ backend, name }) => `\n  ${backend}: ${name}`).join("");
  throw new RunError("device", `No device is named "${device}". These are present:${names}`);
}

/** The one that a Kenaz executable would choose. */
export async function deviceOf({ machine, backend, selector }: Target): Promise<ListedDevice> {
  const { devices: own, missing } = await machine.listDevices([backend]);
  const named = own.find(
    (device) => device.selector === selector || device.name.toLowerCase().includes(selector.toLowerCase()),
  );
  const device = selector ? named : (own.find(({ kind }) => kind === "gpu") ?? own.at(0));
  if (device) return device;
  throw new RunError("device", missing.at(0)?.reason ?? `No device is named "${selector}".`);
}
