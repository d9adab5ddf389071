/** Connections that are kept for a while, so that the next run need not log in or wait in a queue again. */
import type { Control } from "../trial.ts";
import { Connection } from "./connection.ts";
import { Host } from "./host.ts";
import type { Machine } from "./machine.ts";
import { remoteMachine } from "./remote-machine.ts";
import type { TargetDefinition } from "./shapes.ts";

interface Line {
  readonly definition: string;
  readonly host: Host;
  readonly machine: Machine;
  expiry?: NodeJS.Timeout;
}

/** An idle allocation keeps a device from others. */
const idleMs = { ssh: 600_000, slurm: 60_000 };

const idle = new Set<Line>();

function open(target: TargetDefinition): Line {
  const host = new Host(target.name, new Connection(target));
  const line = { definition: JSON.stringify(target), host, machine: remoteMachine(host) };
  host.connection.loss.addEventListener("abort", () => idle.delete(line));
  return line;
}

/** `work` has a connection to itself, and so one node throughout. It starts while that is still being made. */
export async function withRemote<Result>(
  target: TargetDefinition,
  control: Control,
  work: (machine: Machine) => Promise<Result>,
): Promise<Result> {
  const line = [...idle].find(({ definition }) => definition === JSON.stringify(target)) ?? open(target);
  const { connection } = line.host;
  idle.delete(line);
  clearTimeout(line.expiry);
  line.host.control = control;
  connection.hold(true);
  try {
    return await work(line.machine);
  } finally {
    line.host.control = {};
    if (!connection.loss.aborted) {
      idle.add(line);
      connection.hold(false);
      line.expiry = setTimeout(() => connection.close(), idleMs[target.slurm === undefined ? "ssh" : "slurm"]).unref();
    }
  }
}
