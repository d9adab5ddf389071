/** A small file system in memory, which only the commands that are started through it see. */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const unshare = ["--user", "--map-root-user", "--mount"];

/** Why there can be none here, if so. */
export const noSmallDisk =
  spawnSync("unshare", [...unshare, "mount", "-t", "tmpfs", "none", "/mnt"]).status !== 0 &&
  "this system lets no user mount a file system";

export async function smallDisk(folder, megabytes) {
  mkdirSync(folder, { recursive: true });
  const script = `mount -t tmpfs -o size=${megabytes}m none "$0" && echo && exec cat`;
  const holder = spawn("unshare", [...unshare, "sh", "-c", script, folder], { stdio: ["pipe", "pipe", "inherit"] });
  await once(holder.stdout, "data");
  const enter = ["nsenter", `--target=${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  const outside = (name) => join(`/proc/${holder.pid}/root`, folder, name);
  return {
    /** To put before a command. */
    enter,
    /** The path by which this process can reach a file on it. */
    outside,
    fill() {
      try {
        appendFileSync(outside("ballast"), Buffer.alloc((megabytes + 1) * 2 ** 20));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    free: () => rmSync(outside("ballast")),
    remount: (mode) => execFileSync(enter[0], [...enter.slice(1), "mount", "-o", `remount,bind,${mode}`, folder]),
    close: () => holder.stdin.end(),
  };
}
