/** Runs a program on a remote host with the tracers in it, and fetches what they wrote. */
import { createWriteStream, createReadStream, statSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { tracerFiles, tracerVariables, type TracerSettings } from "../../native/tracers/environment.ts";
import { cuptiLibraries } from "../external-tools.ts";
import { RunError } from "../failure.ts";
import { mostKeptOutputBytes } from "../limits.ts";
import { splitAssignment } from "../shell-words.ts";
import { Tail } from "../tail.ts";
import { locateProgram, type CommandControl } from "../trace/command.ts";
import type { Command } from "../trace/request.ts";
import type { Host } from "./host.ts";
import type { TracedEnding } from "./machine.ts";
import { exporting, lines, sh, type Script } from "./shell.ts";
import { signalOf, stage } from "./staging.ts";

/** A program that heeds SIGTERM has this long to do so. */
const graceMs = 2000;

const fromHome = (word: string): Script => (/^~(\/|$)/.test(word) ? sh`"$HOME"${word.slice(1)}` : sh`${word}`);

/** The files that go along keep their places around the working folder, which is the same from one trace to the next. */
async function workingFolder(
  host: Host,
  { program, cwd, sends = [], sendsFrom = process.cwd() }: Command,
): Promise<Script> {
  const isSent = cwd === undefined && program.includes("/") && !isAbsolute(program) && !program.startsWith("~/");
  if (isSent) locateProgram({ program, args: [], cwd: sendsFrom });
  const files = [...(isSent ? [program] : []), ...sends].map((file) => resolve(sendsFrom, file));
  if (cwd !== undefined && files.length > 0)
    throw new RunError("input", "Files that are sent get a folder of their own, so no other can be chosen.");
  if (files.length === 0) return sh`cd -- ${fromHome(cwd ?? "~")}`;
  const root = join((await host.facts).store, "work");
  const steps = [sh`mkdir -p ${root + sendsFrom}; cd ${root + sendsFrom}`];
  for (const file of files) {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new RunError("input", `There is no file ${file}.`);
    steps.push(sh`mkdir -p ${root + dirname(file)}; cp -f ${await host.send(file)} ${root + file}`);
  }
  return lines(steps);
}

/** Where the command would run, and with what environment. */
async function survey(host: Host, command: Command, program: string) {
  const script = sh`${await workingFolder(host, command)}
    printf %s "$PWD"; next; env -0; next; printf '%s\\n' /usr/local/cuda-*; next
    program=${fromHome(program)}
    ${exporting(command.env ?? {})}
    command -v -- "$program" || { echo "There is no program \\"$program\\"." >&2; exit 1; }`;
  const [cwd, variables, toolkits, path] = await host.must(script, "The program cannot be run");
  const env = Object.fromEntries(variables.split("\0").map(splitAssignment));
  return {
    cwd,
    path: resolve(cwd, path.slice(0, -1)),
    env: { ...env, ...command.env },
    toolkits: toolkits.split("\n"),
  };
}

/** They were built on this machine, so the host's loader is asked whether it can use them. */
async function placeTracers(host: Host, folder: string): Promise<void> {
  const steps = [sh`mkdir ${folder}`];
  for (const file of tracerFiles()) {
    const link = join(folder, basename(file));
    steps.push(sh`ln -s ${await host.send(file)} ${link}; env LD_PRELOAD=${link} true 2>&1 | { ! grep . >&2; }`);
  }
  await host.must(
    lines(steps),
    "Kenaz's tracers need a processor like this machine's and a C library as new, and fail",
  );
}

/** A pipe can be read only once, and both the hash and the host need it. */
async function sendInput(host: Host, file: string, spare: string): Promise<string> {
  if (statSync(file).isFile()) return host.send(file);
  await pipeline(createReadStream(file), createWriteStream(spare), { signal: host.control.signal });
  return host.send(spare);
}

/** `program` is as the host would find it. */
export async function traceOn(
  host: Host,
  program: string,
  command: Command,
  settings: Omit<TracerSettings, "cupti">,
  { signal, attachedTo }: CommandControl,
): Promise<TracedEnding> {
  const { connection } = host;
  const { inputFile, outputFile } = command;
  const { cwd, path, env, toolkits } = await survey(host, command.files ? { program, args: [] } : command, program);
  const [folder, output] = [await host.newScratch(), await host.newScratch()];
  await placeTracers(host, folder);
  const { preparation, args, written } = await stage(host, path, command.args, command.files ?? {});
  const isInputHere =
    inputFile === "/dev/stdin" ||
    (inputFile !== undefined && (command.files !== undefined || command.cwd === undefined));
  const input = isInputHere
    ? await sendInput(host, resolve(command.sendsFrom ?? command.cwd ?? "", inputFile), join(settings.folder, "input"))
    : (inputFile ?? "/dev/null");
  const variables = tracerVariables({ ...settings, folder, cupti: cuptiLibraries(env, toolkits) }, env);
  const isOutputKept = outputFile !== undefined && outputFile !== "/dev/null";
  const script = sh`cd ${cwd}\n${preparation}\n${exporting({ ...command.env, ...variables })}
    exec ${path} ${args.map(fromHome)} < ${fromHome(input)} ${outputFile ? sh`> ${isOutputKept ? output : outputFile}` : []}`;

  const log = new Tail(mostKeptOutputBytes);
  const passOn = (descriptor: number) => (bytes: Buffer) => writeFileSync(descriptor, bytes);
  const [onOutput, onErrors] = attachedTo ? [passOn(attachedTo), passOn(2)] : [log.add, log.add];
  let timer: NodeJS.Timeout | undefined;
  function cancel(): void {
    connection.signal("TERM");
    timer = setTimeout(() => connection.signal("KILL"), graceMs);
  }
  const place = { path: command.files ? command.program : path, cwd };
  try {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", cancel);
    const status = await connection.run(script, { onOutput, onErrors }).finally(() => {
      signal?.removeEventListener("abort", cancel);
      clearTimeout(timer);
    });
    await host.fetch([[folder, settings.folder], ...written, ...(isOutputKept ? [[output, outputFile] as const] : [])]);
    const ended = signalOf(status)?.[0] ?? null;
    return { ...place, status: ended ? null : status, signal: ended, output: log.bytes.toString() };
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    return { ...place, status: null, signal: "SIGHUP", output: log.bytes.toString(), lostLink: error.message };
  }
}
