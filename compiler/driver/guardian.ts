/**
 * Sees that nothing outlives the thread that started it. A thread that is killed or stopped runs no more code, so a
 * shell waits at the far end of a pipe, and clears up once that closes.
 */
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { readdirSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename } from "node:path";

/** Each line lists all that there is to clear up: processes by number, and scratch folders by name. */
const script = `
  family() { echo $1; for child in $(cat /proc/$1/task/*/children); do family $child; done; }
  {
    while read -r line <&3; do left=$line; done
    for each in $left; do
      case $each in kenaz-*) folders="$folders $each" ;; *) processes="$processes -$each $(family $each)" ;; esac
    done
    if [ -n "$processes" ]; then kill -s TERM -- $processes; sleep 0.25; kill -s KILL -- $processes; fi
    [ -z "$folders" ] || rm -rf $folders
  } &`;

/** A command that is over sooner than this does not pay for a shell. */
const briefMs = 200;

const [children, folders] = [new Set<ChildProcess>(), new Set<string>()];
let [isGuarding, startsAtOnce] = [false, false];
let pipe: Socket | undefined;

function startShell(): Socket {
  // Loading this module would slow the start of commands that need no process.
  const { spawn } = process.getBuiltinModule("node:child_process");
  const shell = spawn("/bin/sh", ["-c", script, "kenaz-guardian"], {
    cwd: tmpdir(),
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  children.delete(shell.on("error", () => {}));
  // If the shell is killed, the next change starts another.
  const forget = () => (pipe = undefined);
  return (shell.stdio[3] as Socket)
    .on("error", () => {})
    .on("close", forget)
    .unref();
}

function tell(): void {
  const left = [...[...children].flatMap(({ pid }) => pid ?? []), ...folders];
  if (isGuarding && left.length > 0) pipe ??= startShell();
  pipe?.write(`${left.join(" ")}\n`);
}

/** None if the process is gone. */
export function descendantsOf(pid: number): number[] {
  const childrenOf = (thread: string) => readFileSync(`/proc/${pid}/task/${thread}/children`, "latin1").match(/\d+/g);
  const own = unlessGone(() => readdirSync(`/proc/${pid}/task`))?.flatMap(
    (it) => unlessGone(() => childrenOf(it)) ?? [],
  );
  return own?.map(Number).flatMap((child) => [child, ...descendantsOf(child)]) ?? [];
}

/** A process may end at any moment, and whatever is then done to it fails. */
export function unlessGone<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

function adopt(child: ChildProcess): void {
  children.add(child);
  child.once("spawn", tell).once("exit", () => disown(child));
  child.once("close", () => children.delete(child));
  // A compiler's driver does not pass a signal on to the program that does its work.
  const killAlone = child.kill.bind(child);
  child.kill = (signal) => {
    const descendants = children.has(child) && child.pid ? descendantsOf(child.pid) : [];
    const isSent = killAlone(signal);
    for (const pid of descendants) unlessGone(() => process.kill(pid, signal));
    return isSent;
  };
}

/** From now on, this thread's child processes end with it, and their descendants with them. */
export function guardThisThread({ isLongLived = false } = {}): void {
  isGuarding = true;
  startsAtOnce = isLongLived;
  subscribe("child_process", (message) => adopt((message as { process: ChildProcess }).process));
}

/** Lets a process outlive this thread. */
export function disown(child: ChildProcess): void {
  if (children.delete(child)) tell();
}

/** For a folder named `kenaz-…` in the temporary one. Gives the function to call once it has been removed. */
export function guardFolder(path: string): () => void {
  folders.add(basename(path));
  if (pipe || startsAtOnce) tell();
  else setTimeout(tell, briefMs).unref();
  return () => {
    folders.delete(basename(path));
    if (pipe) tell();
  };
}
