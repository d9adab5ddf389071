/** The remote targets, with the devices that each was last seen to have. Nothing connects until the user asks. */
import type { DeviceChoice } from "../../electron/bridge.ts";
import type { KnownTarget, TargetDefinition } from "../../profiles/targets/shapes.ts";
import { request } from "../bridge.ts";

export class Targets {
  list: readonly KnownTarget[] = $state.raw([]);
  isManaging = $state(false);

  readonly devices: readonly DeviceChoice[] = $derived(
    this.list.flatMap(({ name, devices = [] }) => devices.map((device) => ({ ...device, target: name }))),
  );

  async refresh(): Promise<void> {
    this.list = await request("targets");
  }

  async add(target: TargetDefinition): Promise<void> {
    await request("addTarget", target);
    await this.refresh();
  }

  async remove(name: string): Promise<void> {
    await request("removeTarget", name);
    await this.refresh();
  }
}
