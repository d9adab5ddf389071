/** A real sshd and a one-node Slurm, on loopback, with all their keys, settings and state in a folder of their own. */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { hostname, tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { quote } from "shlex";

const user = userInfo().username;

export const lacksSshd = !existsSync("/usr/sbin/sshd") && "needs openssh-server";
export const lacksSlurm = lacksSshd || (!existsSync("/usr/sbin/slurmd") && "needs Slurm");

/** Slurm's settings cannot hold every path. */
function plainFolder() {
  const folder = mkdtempSync(join(tmpdir(), "kenaz-server-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Gives the first true answer. The limit is only there to end a test that has failed. */
export async function until(check, what) {
  for (const end = Date.now() + 120_000; Date.now() < end; await setTimeout(25)) {
    const answer = await check();
    if (answer) return answer;
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** It dies with this process, however that ends. */
function daemon(command, env = {}) {
  const program = command.join(" ");
  const options = { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "pipe"] };
  const child = spawn("setpriv", ["--pdeathsig", "KILL", ...command], options);
  let log = "";
  child.stderr.on("data", (text) => (log += text)).unref();
  child.unref();
  async function waitUntil(isReady) {
    await until(() => child.exitCode !== null || isReady(log), `${program} is ready`).catch(() => {});
    if (child.exitCode !== null || !isReady(log)) throw new Error(`${program} did not start:\n${log}`);
  }
  return { pid: child.pid, waitUntil, log: () => log };
}

/** Where the system allows it, a server sees empty folders in place of these, as another machine would. */
function hiding(folders, command) {
  if (spawnSync("unshare", ["--mount", "true"]).status !== 0) return command;
  const script = [...folders.map((folder) => `mount -t tmpfs none ${quote(folder)}`), 'exec "$@"'].join(" && ");
  return ["unshare", "--mount", "sh", "-c", script, "sh", ...command];
}

/** The processes that run an executable from within this folder. */
export const processesOf = (folder) =>
  readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && about(pid, "cmdline").startsWith(folder));

function about(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

export const childrenOf = (pid) => about(pid, `task/${pid}/children`).match(/\d+/g) ?? [];

/** Waits for a program there to have run for longer than any takes to start. */
export const untilBusy = (folder) =>
  until(
    () => processesOf(folder).find((pid) => about(pid, "stat").split(") ").at(-1).split(" ")[11] > 20),
    "a program is busy",
  );

/** Any host's name leads to it. `options` make ssh read the configuration that says so. Its `CFLAGS` build quickly. */
export async function startSshd({ hidden = [], flags = "-O0" } = {}) {
  const folder = plainFolder();
  const at = (name) => join(folder, name);
  const home = at("home of it's $user");
  for (const path of [home, at("tmp")]) mkdirSync(path, { recursive: true });
  for (const key of ["host-key", "user-key"])
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(key)]);
  const [port] = await freePorts(1);
  writeFileSync(
    at("sshd_config"),
    `ListenAddress 127.0.0.1:${port}
    HostKey "${at("host-key")}"
    AuthorizedKeysFile "${at("user-key.pub")}"
    AuthenticationMethods publickey
    PidFile none
    StrictModes no
    PermitUserRC no
    SetEnv "HOME=${home}" "TMPDIR=${at("tmp")}" CFLAGS=${flags}
    ForceCommand cd && eval "$SSH_ORIGINAL_COMMAND"\n`,
  );
  writeFileSync(at("known_hosts"), `[127.0.0.1]:${port} ${readFileSync(at("host-key.pub"))}`);
  writeFileSync(
    at("ssh_config"),
    `HostName 127.0.0.1
    Port ${port}
    IdentityFile "${at("user-key")}"
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile "${at("known_hosts")}"
    GlobalKnownHostsFile none
    StrictHostKeyChecking yes\n`,
  );
  // As root it insists on this empty folder, which its service would make.
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true, mode: 0o755 });
  const sshd = daemon(hiding(hidden, ["/usr/sbin/sshd", "-D", "-e", "-f", at("sshd_config")]));
  await sshd.waitUntil((log) => log.includes("Server listening"));
  return {
    ...{ home, scratch: at("tmp"), pid: sshd.pid, options: `-F ${quote(at("ssh_config"))}` },
    store: join(home, ".cache/kenaz/remote"),
  };
}

/** `setup` makes a shell use this cluster, which runs two jobs at once. */
export async function startSlurm() {
  const folder = plainFolder();
  const at = (name) => join(folder, name);
  for (const name of ["state", "spool"]) mkdirSync(at(name), { recursive: true });
  writeFileSync(at("munge.key"), randomBytes(128), { mode: 0o600 });
  const files = Object.entries({ socket: "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed" });
  const munge = daemon([
    "/usr/sbin/munged",
    "-F",
    "-f",
    ...files.map(([it, name]) => `--${it}=${at(`munge.${name}`)}`),
  ]);
  execFileSync("cc", ["-shared", "-fPIC", join(import.meta.dirname, "loopback.c"), "-o", at("loopback.so")]);
  const [controller, node] = await freePorts(2);
  writeFileSync(
    at("slurm.conf"),
    `ClusterName=test
    SlurmctldHost=${hostname().split(".")[0]}(127.0.0.1)
    SlurmctldPort=${controller}
    SlurmdPort=${node}
    SlurmUser=${user}
    SlurmdUser=${user}
    AuthInfo=socket=${at("munge.socket")}
    StateSaveLocation=${at("state")}
    SlurmdSpoolDir=${at("spool")}
    SlurmctldPidFile=${at("controller.pid")}
    SlurmdPidFile=${at("node.pid")}
    MailProg=/bin/true
    ProctrackType=proctrack/linuxproc
    SelectType=select/cons_tres
    SelectTypeParameters=CR_CPU
    SlurmdParameters=config_overrides
    NodeName=node NodeAddr=127.0.0.1 CPUs=2
    PartitionName=all Nodes=node Default=YES\n`,
  );
  // No control groups are used, but slurmd would look for them to learn their version, and a chroot has none.
  writeFileSync(at("cgroup.conf"), "CgroupPlugin=cgroup/v1\n");
  const env = { SLURM_CONF: at("slurm.conf"), LD_PRELOAD: at("loopback.so") };
  const ask = (program, ...args) =>
    spawnSync(program, args, { env: { ...process.env, ...env }, encoding: "utf8" }).stdout;
  await munge.waitUntil(() => existsSync(at("munge.socket")));
  const slurmctld = daemon(["/usr/sbin/slurmctld", "-D"], env);
  await slurmctld.waitUntil((log) => log.includes("Running as primary"));
  const slurmd = daemon(["/usr/sbin/slurmd", "-D", "-N", "node"], env);
  await slurmd.waitUntil(() => ask("sinfo", "-h", "-o", "%T").trim() === "idle");
  return {
    ask,
    env,
    setup: `export SLURM_CONF=${quote(env.SLURM_CONF)} LD_PRELOAD=${quote(env.LD_PRELOAD)}`,
    /** The states of the jobs that have not ended. */
    jobs: () => ask("squeue", "-h", "-o", "%T").split("\n").filter(Boolean).sort(),
  };
}
