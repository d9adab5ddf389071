/** The page's only way out of its sandbox. */
import { contextBridge, ipcRenderer } from "electron";
import type { Bridge, Notification } from "./bridge.ts";

const bridge: Bridge = {
  request: (name, args) => ipcRenderer.invoke("request", name, args),
  // `on` returns ipcRenderer itself, which the page must not get.
  listen: (listener) => void ipcRenderer.on("notification", (_, notification: Notification) => listener(notification)),
};

contextBridge.exposeInMainWorld("kenaz", bridge);
