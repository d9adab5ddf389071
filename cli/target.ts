/** `kenaz target`. */
import { rankDevices } from "../profiles/devices.ts";
import { addTarget } from "../profiles/targets/adding.ts";
import { withMachine } from "../profiles/targets/machine.ts";
import { findTarget, listTargets, remember } from "../profiles/targets/registry.ts";
import { localName, type TargetDefinition } from "../profiles/targets/shapes.ts";
import { withControl } from "./control.ts";
import { deviceTable } from "./doctor.ts";
import { printJson } from "./report.ts";
import { formatTable, printable, type Column } from "./table.ts";

export { removeTarget } from "../profiles/targets/registry.ts";

export type TargetOptions = Omit<TargetDefinition, "name" | "host" | "slurm"> & { readonly slurm?: string | true };

const columns: readonly Column<TargetDefinition>[] = [
  { title: "Name", cell: ({ name }) => name },
  { title: "Host", cell: ({ host, ssh = "" }) => `${ssh} ${host}`.trim() },
  { title: "Slurm", cell: ({ slurm }) => (slurm === undefined ? "" : `srun ${slurm}`) },
  { title: "Set-up", cell: ({ setup = "" }) => setup },
];

export function list({ json }: { readonly json?: true }): void {
  const targets = listTargets();
  if (json) printJson(targets);
  else console.log(formatTable(columns, [{ name: localName, host: "this machine" }, ...targets]));
}

export async function add(name: string, host = name, { slurm, ...options }: TargetOptions): Promise<void> {
  const target = { name, host, ...options, slurm: slurm === true ? "" : slurm };
  console.log(deviceTable(await withControl((control) => addTarget(target, control))));
  console.error(`\nAdded ${name}. Use it with: kenaz profile --target ${name} program.fut`);
}

export async function devices(name: string, { json }: { readonly json?: true }): Promise<void> {
  const listing = await withControl((control) => withMachine(name, control, (machine) => machine.listDevices()));
  const [devices, { missing }] = [rankDevices(listing.devices), listing];
  if (devices.length === 0) process.exitCode = 1;
  else if (name !== localName) remember(findTarget(name), devices);
  if (json) return printJson({ devices, missing });
  if (devices.length > 0) console.log(deviceTable(devices));
  for (const { backend, reason } of missing) console.log(`\nNo ${backend} device. ${printable(reason)}`);
}
