/** The window. */
import { join } from "node:path";
import { app, BrowserWindow, nativeTheme } from "electron";
import * as z from "zod/mini";
import type { Notification } from "./bridge.ts";
import { readState, writeState } from "./state-file.ts";
import { pageUrl, raiseWalls, webPreferences } from "./walls.ts";

const icon = join(__dirname, "../desktop/icon.png");

const appearanceSchema = z.object({
  width: z.int(),
  height: z.int(),
  isMaximized: z.boolean(),
  theme: z.enum(["system", "light", "dark"]),
});

export function notify(window: BrowserWindow, notification: Notification): void {
  if (!window.isDestroyed()) window.webContents.send("notification", notification);
}

export function openWindow(): BrowserWindow {
  raiseWalls();
  // On Linux the panel has no defaults.
  app.setAboutPanelOptions({ applicationName: "Kenaz", applicationVersion: app.getVersion(), iconPath: icon });

  const appearancePath = join(app.getPath("userData"), "appearance.json");
  const appearance = readState(appearancePath, appearanceSchema);
  nativeTheme.themeSource = appearance?.theme ?? "system";
  const window = new BrowserWindow({
    title: "Kenaz",
    width: appearance?.width ?? 1440,
    height: appearance?.height ?? 900,
    minWidth: 1000,
    minHeight: 560,
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#16181d" : "#ffffff",
    icon,
    webPreferences,
  });
  if (appearance?.isMaximized) window.maximize();
  window.on("close", () => {
    const { width, height } = window.getNormalBounds();
    try {
      writeState(appearancePath, { width, height, isMaximized: window.isMaximized(), theme: nativeTheme.themeSource });
    } catch {
      // A full disk is no reason to keep the window open.
    }
  });

  void window.loadURL(pageUrl);
  return window;
}
