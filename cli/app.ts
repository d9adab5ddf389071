/** `kenaz app`. */
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { disown } from "../compiler/driver/guardian.ts";
import { RunError } from "../profiles/failure.ts";
import { distFolder, packagedExecutable } from "./installation.ts";

/** A copy that is not packaged gets its Electron on first use. */
function commandOf(dist: string): string[] {
  const packaged = packagedExecutable(dist);
  if (packaged) return [packaged];
  const finder = [join(dist, "app/find-electron.cjs"), dirname(dist)];
  const { status, stdout } = spawnSync(process.execPath, finder, { stdio: ["ignore", "pipe", "inherit"] });
  if (status !== 0) throw new RunError("tool", "The app cannot start without the Electron runtime.");
  return [String(stdout).trimEnd().split("\n").pop() ?? "", dirname(dist)];
}

/** Chromium converts paths by the locale, so under any other the page gets no bridge from a folder such as `/home/zoë`. */
function utf8Locale(): NodeJS.ProcessEnv {
  const { stdout, stderr } = spawnSync("locale", ["charmap"], { encoding: "utf8" });
  return stdout === "UTF-8\n" && !stderr ? {} : { LC_ALL: "C.UTF-8" };
}

export async function openApp(words: readonly string[]): Promise<void> {
  const dist = distFolder();
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new RunError(
      "tool",
      "There is no display to open the app on. For the terminal's commands, see: kenaz --help",
    );
  }
  const [program, ...args] = commandOf(dist);
  // Chromium's sandbox refuses to start as root.
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  // Editors built on Electron set this for their terminals, and it would start a bare Node.js.
  const env = { ...process.env, ...utf8Locale(), ELECTRON_RUN_AS_NODE: undefined };
  const app = spawn(program, [...args, ...words], { env, stdio: "inherit" });
  // The app must be left to end by itself, so that it keeps what was typed last.
  disown(app);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => app.kill());
  await once(app, "exit");
  if (app.signalCode && !app.killed) throw new RunError("tool", `Electron ended with the signal ${app.signalCode}.`);
  process.exitCode = app.exitCode ?? 1;
}
