/** What the app does when a part of it fails. */
import type { BrowserWindow } from "electron";
import type { Services } from "./requests.ts";
import { notify } from "./window.ts";

const flushDelayMs = 100;

export function guardAgainstMishaps(
  window: BrowserWindow,
  { workspace, engine, recorder, tester }: Pick<Services, "workspace" | "engine" | "recorder" | "tester">,
): void {
  const { webContents } = window;
  const { session } = webContents;
  engine.onNotice = workspace.onBackUpFailure = (text) => notify(window, { kind: "notice", text });

  // The page keeps typed inputs in its storage, which Chromium would hold in memory for some seconds.
  const flush = setTimeout(() => session.flushStorageData(), flushDelayMs).unref();
  webContents.on("input-event", (_, { type }) => (type === "keyUp" || type === "mouseUp") && flush.refresh());

  webContents.on("render-process-gone", (_, { reason }) => {
    if (reason === "clean-exit" || reason === "launch-failed") return;
    // Reloading before this event is over brings the whole app down.
    const reload = () => setTimeout(() => window.isDestroyed() || window.reload());
    void Promise.all([recorder.cancel(), tester.stop()]).then(reload);
  });
}
