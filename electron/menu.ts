/** The native menus. Most items only name a command for the page. */
import { Menu, nativeTheme, type BrowserWindow, type MenuItemConstructorOptions as Item } from "electron";
import type { Command } from "./bridge.ts";
import { exampleCopy, exampleNames } from "./examples.ts";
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

export function installMenus(window: BrowserWindow): void {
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

  const file: Item[] = [
    item("&New File…", "new-file", "CmdOrCtrl+N"),
    item("&Open File…", "open-file", "CmdOrCtrl+O"),
    { label: "Open &Example", submenu: exampleNames().map(exampleItem) },
    separator,
    item("&Save", "save", "CmdOrCtrl+S"),
    item("Save &As…", "save-as", "CmdOrCtrl+Shift+S"),
    separator,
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
  ];
  const view: Item[] = [
    item("&Editor", "focus-editor", "CmdOrCtrl+E"),
    item("&Kernels", "show-kernels", "CmdOrCtrl+1"),
    item("&Advice", "show-advice", "CmdOrCtrl+Shift+A"),
    item("Time&line", "show-timeline", "CmdOrCtrl+Shift+T"),
    item("&Memory", "show-memory", "CmdOrCtrl+2"),
    item("&Compare", "show-compare", "CmdOrCtrl+3"),
    item("Matri&x", "show-matrix", "CmdOrCtrl+Shift+X"),
    item("&History", "show-history", "CmdOrCtrl+Shift+H"),
    item("T&une", "show-tune"),
    item("&Output", "show-output", "CmdOrCtrl+4"),
    item("&Problems", "show-problems", "CmdOrCtrl+5"),
    separator,
    item("&Next File", "next-file", "Ctrl+Tab"),
    item("Previous &File", "previous-file", "Ctrl+Shift+Tab"),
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
    item("&Cancel", "cancel", "CmdOrCtrl+."),
    separator,
    item("&Name or Tag Run…", "edit-run"),
    item("&Pin or Unpin as Baseline", "pin-run"),
    item("&Delete Run", "delete-run"),
  ];

  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { label: "&File", submenu: file },
      { label: "&Edit", submenu: edit },
      { label: "&View", submenu: view },
      { label: "&Run", submenu: run },
      { label: "&Help", submenu: [{ role: "about" }, { role: "toggleDevTools" }] },
    ]),
  );
  window.webContents.on("context-menu", (_, { isEditable, selectionText }) => {
    if (isEditable || selectionText) Menu.buildFromTemplate(isEditable ? clipboardItems : [{ role: "copy" }]).popup();
  });
}
