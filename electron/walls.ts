/** The walls around the page. docs/security.md sets them beside Electron's checklist. */
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { app, protocol, session, type WebFrameMain, type WebPreferences } from "electron";

export const pageUrl = "kenaz://app/index.html";

export const isOwnPage = (frame: WebFrameMain | null): boolean => frame?.url === pageUrl && frame.parent === null;

export const webPreferences: WebPreferences = {
  preload: join(__dirname, "preload.cjs"),
  sandbox: true,
  contextIsolation: true,
  spellcheck: false,
};

const contentTypes: Readonly<Partial<Record<string, string>>> = {
  ".js": "text/javascript",
  ".css": "text/css",
  ".woff2": "font/woff2",
};

/** CodeMirror writes its own style sheet, which the nonce admits. */
const contentPolicy = (nonce: string) =>
  `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; font-src 'self'; img-src data:; ` +
  `base-uri 'none'; form-action 'none'`;

/** Serves the built page and nothing else: parsing a URL removes every `..` from its path. */
async function servePage({ url }: Request): Promise<Response> {
  const path = join(__dirname, "page", new URL(url).pathname);
  if (url === pageUrl) {
    const nonce = randomUUID();
    const headers = { "content-type": "text/html", "content-security-policy": contentPolicy(nonce) };
    return new Response((await readFile(path, "utf8")).replace("STYLE_NONCE", nonce), { headers });
  }
  const type = contentTypes[extname(path)];
  return type ? new Response(await readFile(path), { headers: { "content-type": type } }) : Response.error();
}

/** Must be called before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: "kenaz", privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

/** Must be called before a window is made. */
export function raiseWalls(): void {
  protocol.handle("kenaz", servePage);
  // Without both, Electron grants: a page may ask for a permission, or only check that it has it.
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  session.defaultSession.setPermissionCheckHandler(() => false);
  // Otherwise Chromium downloads a dictionary.
  session.defaultSession.setSpellCheckerLanguages([]);
  app.on("web-contents-created", (_, contents) => {
    contents.on("will-frame-navigate", (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: "deny" }));
  });
}
