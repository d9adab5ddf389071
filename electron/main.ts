/** The app's life, from start to quit. */
import { join } from "node:path";
import { app, dialog, Menu, type BrowserWindow } from "electron";
import { ProjectFolder } from "./editing/folder.ts";
import { Tester } from "./editing/tester.ts";
import { Engine } from "./engine/engine.ts";
import { installMenus } from "./menu.ts";
import { guardAgainstMishaps } from "./mishaps.ts";
import { namedPaths, Openings } from "./opening.ts";
import { Recorder } from "./recorder.ts";
import { messageOf } from "./reply.ts";
import { askForTrust } from "./trust-dialogs.ts";
import { registerPageScheme } from "./walls.ts";
import { notify, openWindow } from "./window.ts";
import { Workspace } from "./workspace.ts";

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

async function start(openings: Openings): Promise<void> {
  const window = openWindow();
  const workspace = new Workspace(join(app.getPath("userData"), "session.json"));
  const engine = new Engine((question) => askForTrust(window, question));
  const recorder = new Recorder(engine, (progress) => notify(window, { kind: "progress", progress }));
  const tester = new Tester(engine);
  const folder = new ProjectFolder(join(app.getPath("userData"), "projects.json"));
  guardAgainstMishaps(window, { workspace, engine, recorder, tester });
  openings.showIn(window, folder);
  // Asking what a program could begin with starts the engine and checks the prelude while the page loads.
  engine.run("ask", ["complete", "/empty.fut", [8], { "/empty.fut": "def a = " }]).catch(() => {});
  // Imported late, so that the validators are built while the page's process starts.
  const { answerRequests } = await import("./requests.ts");
  answerRequests(window, {
    workspace,
    engine,
    recorder,
    folder,
    tester,
    namedFiles: openings.files,
    namedRunFiles: openings.runFiles,
  });
  installMenus(window, folder.recent);

  window.on("close", (event) => {
    if (!mayClose(window, workspace)) event.preventDefault();
  });
  app.on("will-quit", (event) => {
    // The last keys may have arrived while the window was closing.
    workspace.backUpIfPossible();
    if (!recorder.isBusy && !tester.isBusy) return;
    event.preventDefault();
    void Promise.all([recorder.cancel(), tester.stop()]).then(() => app.quit());
  });
}

const named = namedPaths();
app.setName("Kenaz");
// Two windows would each overwrite the other's unsaved text, so a second start hands its files to the first.
if (app.requestSingleInstanceLock(named)) {
  // The window must not compete for the GPU that it measures.
  app.disableHardwareAcceleration();
  registerPageScheme();
  Menu.setApplicationMenu(null);
  app.on("window-all-closed", () => app.quit());
  const openings = new Openings(named);
  void app.whenReady().then(() => start(openings));
} else app.quit();
