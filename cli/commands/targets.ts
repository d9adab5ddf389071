/** `kenaz target`, and the option that chooses one. */
import { Option } from "commander";
import type { TargetOptions } from "../target.ts";
import type { Declaration } from "./declaration.ts";

export const targetOption = () =>
  new Option("--target <name>", "where to run, as `kenaz target` lists them (default: local)");

const work = () => import("../target.ts");

export const targets: Declaration = {
  name: "target",
  description: "list, add and remove the ssh hosts and Slurm clusters that programs can run on",
  example: "kenaz target add gpu me@gpu1 && kenaz profile dot.fut --target gpu",
  declare(command) {
    command
      .command("list", { isDefault: true })
      .description("list them, without connecting")
      .option("--json", "print the list as JSON")
      .action(async (options: { json?: true }) => (await work()).list(options));
    command
      .command("add")
      .description("connect to a host, show its devices, and remember it")
      .argument("<name>")
      .argument("[host]", "as ssh takes it (default: the name)")
      .option("--ssh <options>", "options for ssh, such as '-p 2222'")
      .option("--slurm [options]", "run in an allocation that srun gets, as in --slurm='--gpus=1 --time=30'")
      .option("--setup <commands>", "shell commands to run there first, such as 'module load cuda'")
      .option("--folder <path>", "where the host keeps what it is sent (default: ~/.cache/kenaz/remote)")
      .action(async (name: string, host: string | undefined, options: TargetOptions) =>
        (await work()).add(name, host, options),
      );
    command
      .command("devices")
      .description("connect to a target, and show its devices and what it lacks")
      .argument("<name>")
      .option("--json", "print them as JSON")
      .action(async (name: string, options: { json?: true }) => (await work()).devices(name, options));
    command
      .command("remove")
      .description("forget a target; its runs stay")
      .argument("<name>")
      .action(async (name: string) => (await work()).removeTarget(name));
  },
};
