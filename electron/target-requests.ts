/** What the device menu asks about remote targets. */
import * as z from "zod";
import { listTargets, removeTarget } from "../profiles/targets/registry.ts";
import type { KnownTarget, TargetDefinition } from "../profiles/targets/shapes.ts";
import type { HandlersOf, SchemasOf, Services } from "./requests.ts";

export interface TargetRequests {
  targets(): readonly KnownTarget[];
  /** Connects to it. `cancel` gives that up. */
  addTarget(target: TargetDefinition): void;
  removeTarget(name: string): void;
}

const option = z.string().optional();

export const targetSchemas: SchemasOf<TargetRequests> = {
  targets: z.tuple([]),
  addTarget: z.tuple([
    z.object({ name: z.string(), host: z.string(), ssh: option, slurm: option, setup: option, folder: option }),
  ]),
  removeTarget: z.tuple([z.string()]),
};

export function targetHandlers({ recorder }: Services): HandlersOf<TargetRequests> {
  return {
    targets: listTargets,
    removeTarget,
    async addTarget(target) {
      await recorder.run("addTarget", [target], () => {
        throw new Error("Connecting was cancelled, and nothing was changed.");
      });
    },
  };
}
