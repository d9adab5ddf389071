/** The window, and the walls around its page. */
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { app, BrowserWindow, nativeTheme, protocol, session, type WebFrameMain } from "electron";
import * as z from "zod/mini";
import type { Notification } from "./bridge.ts";
import { readState, writeState } from "./state-file.ts";

const pageUrl = "kenaz://app/index.html";
const contentTypes: Readonly<Record<string, string>> = {
  ".js": "text/javascript",
  ".css": "text/css",
  ".woff2": "font/woff2",
};

const appearanceSchema = z.object({
  width: z.int(),
  height: z.int(),
  isMaximized: z.boolean(),
  theme: z.enum(["system", "light", "dark"]),
});

/** CodeMirror writes its own style sheet, which the nonce admits. */
const contentPolicy = (nonce: string) =>
  `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; font-src 'self'; img-src data:; ` +
  `base-uri 'none'; form-action 'none'`;

/** Serves the built page and nothing else: parsing a URL removes every `..` from its path. */
async function servePage({ url }: Request): Promise<Response> {
  const path = join(__dirname, "page", new URL(url).pathname);
  const content = await readFile(path);
  if (url !== pageUrl) return new Response(content, { headers: { "content-type": contentTypes[extname(path)] } });
  const nonce = randomUUID();
  const headers = { "content-type": "text/html", "content-security-policy": contentPolicy(nonce) };
  return new Response(content.toString().replace("STYLE_NONCE", nonce), { headers });
}

/** Must be called before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: "kenaz", privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

export const isOwnPage = (frame: WebFrameMain | null): boolean => frame?.url === pageUrl;

export function notify(window: BrowserWindow, notification: Notification): void {
  if (!window.isDestroyed()) window.webContents.send("notification", notification);
}

export function openWindow(): BrowserWindow {
  protocol.handle("kenaz", servePage);
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  // Otherwise Chromium downloads a dictionary.
  session.defaultSession.setSpellCheckerLanguages([]);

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
    webPreferences: {
      preload: join(__dirname, "preload.cjs"),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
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

  window.webContents.on("will-navigate", (event) => event.preventDefault());
  window.webContents.setWindowOpenHandler(() => ({ action: "deny" }));
  void window.loadURL(pageUrl);
  return window;
}
