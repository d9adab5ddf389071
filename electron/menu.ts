/** The native menus. Most items only name a command for the page. */
import { Menu, nativeTheme, type BrowserWindow, type MenuItemConstructorOptions as Item } from "electron";
import type { Command } from "./bridge.ts";
import { exampleCopy, exampleNames } from "./examples.ts";
import { reviewTrust } from "./trust-dialogs.ts";
import { notify } from "./window.ts";

const separator: Item = { type: "separator" };
const clipboardItems: Item[] = [{ role: "cut" }, { role: "copy" }, { role: "paste" }, { role: "selectAll" }];

const themeItem = (label: string, theme: typeof nativeTheme.themeSource): Item => ({
  id: `theme-${theme}`,
  label,
  type: "radio",
  checked: nativeTheme.themeSource === theme,
  click: () => (nativeTheme.themeSource = theme),
});

export function installMenus(window: BrowserWindow, recent: readonly string[]): void {
  const item = (label: string, command: Command, accelerator?: string): Item => ({
    id: command,
    label,
    accelerator,
    click: () => notify(window, { kind: "command", command }),
  });
  const exampleItem = (name: string): Item => ({
    label: name,
    click: () => notify(window, { kind: "open", path: exampleCopy(name) }),
  });
  const folderItem = (path: string): Item => ({
    label: path.replaceAll("&", "&&"),
    click: () => notify(window, { kind: "folder", path }),
  });

  const file: Item[] = [
    item("&New File…", "new-file", "CmdOrCtrl+N"),
    item("&Open File…", "open-file", "CmdOrCtrl+O"),
    item("Open &Folder…", "open-folder", "CmdOrCtrl+Alt+O"),
    { label: "Open &Recent", enabled: recent.length > 0, submenu: recent.map(folderItem) },
    { label: "Open &Example", submenu: exampleNames().map(exampleItem) },
    separator,
    item("&Save", "save", "CmdOrCtrl+S"),
    item("Save &As…", "save-as", "CmdOrCtrl+Shift+S"),
    item("Save A&ll", "save-all", "CmdOrCtrl+Alt+S"),
    separator,
    item("Open &Dumped Code…", "open-code"),
    item("&Import Runs…", "import-runs"),
    {
      label: "&Export Run",
      submenu: [
        item("As a &Kenaz File…", "export-kenaz"),
        item("As an &HTML Report…", "export-html"),
        item("As an HTML Report of the &Comparison…", "export-comparison"),
        item("As a &Perfetto Trace…", "export-perfetto"),
        item("As CS&V…", "export-csv"),
      ],
    },
    separator,
    item("Se&ttings…", "settings", "CmdOrCtrl+,"),
    { id: "trusted-folders", label: "Tr&usted Folders…", click: () => void reviewTrust(window) },
    separator,
    item("&Close File", "close-file", "CmdOrCtrl+W"),
    { role: "quit", accelerator: "CmdOrCtrl+Q" },
  ];
  const edit: Item[] = [
    item("&Undo", "undo", "CmdOrCtrl+Z"),
    item("&Redo", "redo", "CmdOrCtrl+Shift+Z"),
    separator,
    ...clipboardItems,
    separator,
    item("&Find and Replace", "find", "CmdOrCtrl+F"),
    item("Find and Replace &in Files", "find-in-files", "CmdOrCtrl+Shift+F"),
    separator,
    item("Toggle Co&mment", "toggle-comment", "CmdOrCtrl+/"),
    item("F&ormat File", "format", "Shift+Alt+F"),
    item("Re&name Symbol…", "rename", "F2"),
    item("&Quick Fix…", "quick-fix", "Alt+Enter"),
    item("Comp&lete", "complete", "Ctrl+Space"),
    item("Show T&ype and Documentation", "describe", "F1"),
  ];
  const go: Item[] = [
    item("Go to &File…", "go-to-file", "CmdOrCtrl+P"),
    item("Go to &Symbol…", "go-to-symbol", "CmdOrCtrl+Shift+O"),
    item("Go to &Line…", "go-to-line", "Ctrl+L"),
    separator,
    item("Go to &Definition", "go-to-definition", "F12"),
    item("Find &References", "go-to-references", "Shift+F12"),
    item("Next Pro&blem", "go-to-problem", "F8"),
    item("B&ack", "go-back", "CmdOrCtrl+Alt+-"),
    separator,
    item("&Next File", "next-file", "Ctrl+Tab"),
    item("&Previous File", "previous-file", "Ctrl+Shift+Tab"),
    item("&Other Side", "focus-other-side", "F6"),
  ];
  const view: Item[] = [
    item("Comman&d Palette…", "commands", "CmdOrCtrl+Shift+P"),
    separator,
    item("&Editor", "focus-editor", "CmdOrCtrl+E"),
    item("&Files", "focus-files", "CmdOrCtrl+Shift+E"),
    item("Outl&ine", "focus-outline"),
    item("&Kernels", "show-kernels", "CmdOrCtrl+1"),
    item("&Advice", "show-advice", "CmdOrCtrl+Shift+A"),
    item("Time&line", "show-timeline", "CmdOrCtrl+Shift+T"),
    item("&Memory", "show-memory", "CmdOrCtrl+2"),
    item("&Compare", "show-compare", "CmdOrCtrl+3"),
    item("Matri&x", "show-matrix", "CmdOrCtrl+Shift+X"),
    item("&History", "show-history", "CmdOrCtrl+Shift+H"),
    item("T&une", "show-tune"),
    item("Check Results", "show-check"),
    item("Compiler", "show-compiler", "CmdOrCtrl+6"),
    item("&Values", "show-values", "CmdOrCtrl+7"),
    item("Debug", "show-debug", "CmdOrCtrl+8"),
    item("Te&sts", "show-tests"),
    item("&Output", "show-output", "CmdOrCtrl+4"),
    item("&Problems", "show-problems", "CmdOrCtrl+5"),
    separator,
    item("Split the Edito&r", "split", "CmdOrCtrl+\\"),
    item("Show or Hide the Side&bar", "toggle-sidebar", "CmdOrCtrl+B"),
    item("Show or Hide the &Generated Code", "toggle-inspector", "CmdOrCtrl+Alt+B"),
    item("Show or Hide the Pa&nels", "toggle-panels", "CmdOrCtrl+J"),
    separator,
    {
      label: "&Theme",
      submenu: [themeItem("System", "system"), themeItem("Light", "light"), themeItem("Dark", "dark")],
    },
    { role: "zoomIn", accelerator: "CmdOrCtrl+=" },
    { role: "zoomOut" },
    { role: "resetZoom" },
    { role: "togglefullscreen" },
  ];
  const run = [
    item("&Run", "run", "CmdOrCtrl+Enter"),
    item("Run with &Hardware Counters", "run-with-counters"),
    item("Chec&k for Invalid Accesses and Races", "check", "F7"),
    item("&Trace a Program…", "trace", "CmdOrCtrl+Alt+R"),
    item("&Cancel", "cancel", "CmdOrCtrl+."),
    separator,
    item("Capture &Values", "capture", "F4"),
    item("De&bug or Continue", "debug", "F5"),
    item("Step &Over", "step-over", "F10"),
    item("Step &Into", "step-into", "CmdOrCtrl+F10"),
    item("Step O&ut", "step-out", "CmdOrCtrl+Shift+F10"),
    item("Step Back", "step-back", "Alt+F10"),
    item("&Stop Debugging", "stop-debugging", "Shift+F5"),
    item("Toggle Breakpoint", "toggle-breakpoint", "F9"),
    separator,
    item("Test This &File", "test-file", "CmdOrCtrl+T"),
    item("Test &All Files", "test-project", "CmdOrCtrl+Alt+Enter"),
    separator,
    item("&Name or Tag Run…", "edit-run"),
    item("&Pin or Unpin as Baseline", "pin-run"),
    item("&Delete Run", "delete-run"),
  ];

  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      // On macOS the first menu is the app's own, whatever its label.
      ...(process.platform === "darwin" ? [{ role: "appMenu" } as const] : []),
      { label: "&File", submenu: file },
      { label: "&Edit", submenu: edit },
      { label: "&View", submenu: view },
      { label: "&Go", submenu: go },
      { label: "&Run", submenu: run },
      { label: "&Help", submenu: [item("&Welcome", "welcome"), { role: "about" }, { role: "toggleDevTools" }] },
    ]),
  );
  const inSource = [...go, ...edit, ...run].filter(({ id = "" }) =>
    /^(go-to-(definition|references)|rename|quick-fix|format|capture|toggle-breakpoint)$/.test(id),
  );
  window.webContents.removeAllListeners("context-menu");
  window.webContents.on("context-menu", (_, { isEditable, selectionText, formControlType }) => {
    const editing = formControlType === "none" ? [...inSource, separator, ...clipboardItems] : clipboardItems;
    if (isEditable || selectionText) Menu.buildFromTemplate(isEditable ? editing : [{ role: "copy" }]).popup();
  });
}
