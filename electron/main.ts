/** The app's life, from start to quit. */
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { app, dialog, Menu, type BrowserWindow } from "electron";
import { ProjectFolder } from "./editing/folder.ts";
import { Tester } from "./editing/tester.ts";
import { Engine } from "./engine/engine.ts";
import { installMenus } from "./menu.ts";
import { Recorder } from "./recorder.ts";
import { messageOf } from "./reply.ts";
import { askForTrust } from "./trust-dialogs.ts";
import { notify, openWindow, registerPageScheme } from "./window.ts";
import { Workspace } from "./workspace.ts";

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
/** Unless the app is packaged, its own folder is the first argument. */
const named = process.argv
  .filter((argument) => !argument.startsWith("-"))
  .slice(app.isPackaged ? 1 : 2)
  .map((path) => resolve(path));
const namedFiles = named.filter((path) => path.endsWith(".fut"));

/** Closing asks nothing, since the next start restores unsaved text. It asks only if that cannot be promised. */
function mayClose(window: BrowserWindow, workspace: Workspace): boolean {
  try {
    workspace.backUp();
    return true;
  } catch (error) {
    if (!workspace.files.some(({ path }) => workspace.isUnsaved(path))) return true;
    const message = "Your unsaved changes cannot be kept for the next start.";
    const buttons = ["Cancel", "Quit and Lose Them"];
    return dialog.showMessageBoxSync(window, { type: "warning", message, detail: messageOf(error), buttons }) === 1;
  }
}

async function start(): Promise<void> {
  const window = openWindow();
  const workspace = new Workspace(join(app.getPath("userData"), "session.json"));
  const engine = new Engine((question) => askForTrust(window, question));
  const recorder = new Recorder(engine);
  const tester = new Tester(engine);
  const folder = new ProjectFolder(join(app.getPath("userData"), "projects.json"));
  const enter = (path: string) =>
    isFolder(path) ? folder.choose(path) : path.endsWith(".fut") && folder.follow(path, true);
  named.forEach(enter);
  // Asking what a program could begin with starts the engine and checks the prelude while the page loads.
  engine.run("ask", ["complete", "/empty.fut", [8], { "/empty.fut": "def a = " }]).catch(() => {});
  // Imported late, so that the validators are built while the page's process starts.
  const { answerRequests } = await import("./requests.ts");
  answerRequests(window, { workspace, engine, recorder, folder, tester, namedFiles });
  installMenus(window, folder.recent);

  window.on("close", (event) => {
    if (!mayClose(window, workspace)) event.preventDefault();
  });
  window.webContents.on("render-process-gone", (_, { reason }) => {
    if (reason === "clean-exit" || reason === "launch-failed") return;
    // Reloading before this event is over brings the whole app down.
    void recorder.cancel().then(() => setTimeout(() => window.isDestroyed() || window.reload()));
  });
  app.on("second-instance", (_event, _argv, _folder, paths) => {
    window.show();
    for (const path of paths as string[]) {
      enter(path);
      if (path.endsWith(".fut")) notify(window, { kind: "open", path });
    }
  });
  app.on("will-quit", (event) => {
    // The last keys may have arrived while the window was closing.
    workspace.backUpIfPossible();
    if (!recorder.isBusy && !tester.isBusy) return;
    event.preventDefault();
    void Promise.all([recorder.cancel(), tester.stop()]).then(() => app.quit());
  });
}

app.setName("Kenaz");
// Two windows would each overwrite the other's unsaved text, so a second start hands its files to the first.
if (app.requestSingleInstanceLock(named)) {
  // The window must not compete for the GPU that it measures.
  app.disableHardwareAcceleration();
  registerPageScheme();
  Menu.setApplicationMenu(null);
  app.on("window-all-closed", () => app.quit());
  void app.whenReady().then(start);
} else app.quit();
