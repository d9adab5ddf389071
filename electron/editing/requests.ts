/** The main process's answers to the editor. */
import { statSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import { Menu, nativeTheme, type BrowserWindow } from "electron";
import * as z from "zod";
import { preludeFolder } from "../../compiler/driver/folders.ts";
import { backends } from "../../compiler/program-map.ts";
import type { Question } from "../../compiler/service/service.ts";
import { isSource } from "../../profiles/language-text.ts";
import { exampleCopy, exampleNames, firstExample, gallery } from "../examples.ts";
import { fileDialogs } from "../file-dialogs.ts";
import { installMenus } from "../menu.ts";
import type { HandlersOf, SchemasOf, Services } from "../requests.ts";
import { notify } from "../window.ts";
import { readText } from "../workspace.ts";
import { chooseMenuEntry, menuEntries } from "./menu-entries.ts";
import { packageHandlers } from "./packages.ts";
import type { EditingRequests, FileAction } from "./shapes.ts";
import { Watcher } from "./watcher.ts";

const none = z.tuple([]);
const absolute = z.string().refine(isAbsolute);
const program = absolute.refine(isSource);
const orNone = <Schema extends z.ZodType>(schema: Schema) => z.union([schema, z.undefined()]);

const questionNames = [
  ...(["actions", "complete", "definition", "formatted", "hover", "outline"] as const),
  ...(["prepareRename", "references", "rename", "signatureHelp", "survey"] as const),
] satisfies Question[];

export const editingSchemas: SchemasOf<EditingRequests> = {
  restore: none,
  open: z.tuple([program]),
  prelude: z.tuple([z.string().regex(/^\w+\.fut$/)]),
  chooseFile: none,
  createFile: z.tuple([orNone(absolute)]),
  activate: z.tuple([program]),
  edit: z.tuple([program, z.string()]),
  save: z.tuple([program]),
  saveAs: z.tuple([program]),
  close: z.tuple([program]),
  diskChanges: none,
  acknowledge: z.tuple([program, z.string()]),
  moveFile: z.tuple([program]),
  deleteFile: z.tuple([program]),
  fileMenu: z.tuple([z.boolean()]),
  project: none,
  openFolder: z.tuple([orNone(absolute)]),
  gallery: none,
  copyExample: z.tuple([z.string().refine((name) => exampleNames().includes(name))]),
  search: z.tuple([
    z.object({
      pattern: z.string().min(1),
      replacement: z.string(),
      matchesCase: z.boolean(),
      isWholeWord: z.boolean(),
      isRegular: z.boolean(),
    }),
  ]),
  ask: z.tuple([z.enum(questionNames), program, z.array(z.union([z.int().min(0), z.string()]))]),
  tests: none,
  test: z.tuple([
    z.object({
      path: program,
      backend: z.enum(backends),
      device: z.string(),
      entry: z.string().optional(),
      lines: z.array(z.int()).optional(),
    }),
  ]),
  stopTests: none,
  hasManifest: z.tuple([program]),
  syncPackages: z.tuple([program]),
  stopSync: none,
  menuEntries: none,
  chooseMenuEntry: z.tuple([z.object({ label: z.string(), within: z.array(z.string()) })]),
  theme: z.tuple([orNone(z.enum(["system", "light", "dark"]))]),
};

function fileMenu(window: BrowserWindow, isFolder: boolean): Promise<FileAction | undefined> {
  const labels = { new: "New File…", ...(isFolder ? {} : { move: "Rename or Move…", delete: "Delete" }) };
  return new Promise((resolve) => {
    const items = Object.entries(labels).map(([action, label]) => ({
      label,
      click: () => resolve(action as FileAction),
    }));
    Menu.buildFromTemplate(items).popup({ window, callback: () => setTimeout(() => resolve(undefined)) });
  });
}

export function editingHandlers(window: BrowserWindow, services: Services): HandlersOf<EditingRequests> {
  const { workspace, folder, engine, tester, namedFiles } = services;
  const dialogs = fileDialogs(window, workspace, folder);
  const onDisk = () => notify(window, { kind: "disk" });
  const watcher = new Watcher(onDisk);
  let searched: readonly string[] = [];
  const watch = () => watcher.watchOnly([...workspace.files.map(({ path }) => dirname(path)), ...searched]);
  folder.onChange = () => {
    installMenus(window, folder.recent);
    onDisk();
  };

  return {
    ...dialogs,
    ...packageHandlers(window, engine),
    restore() {
      const { files, active, isNew } = workspace;
      const isUnprompted = isNew && namedFiles.length === 0 && folder.root === undefined;
      return { files, active, toOpen: isUnprompted ? [exampleCopy(firstExample)] : namedFiles.splice(0) };
    },
    open: (path) => workspace.open(path),
    prelude: (name) => readText(`${preludeFolder}/${name}`),
    activate(path) {
      workspace.activate(path);
      folder.follow(path);
      watch();
    },
    edit: (path, text) => workspace.edit(path, text),
    diskChanges: () => workspace.diskChanges(),
    acknowledge: (path, text) => workspace.acknowledge(path, text),
    fileMenu: (isFolder) => fileMenu(window, isFolder),

    async project() {
      const { root, recent } = folder;
      const listing = root === undefined ? undefined : await engine.run("listProject", [root]);
      searched = listing?.folders ?? [];
      watch();
      return { root, files: listing?.files ?? [], isComplete: listing?.isComplete ?? true, recent };
    },
    async openFolder(path) {
      const root = path ?? (await dialogs.chooseFolder());
      if (root === undefined) return false;
      if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder ${root}.`);
      folder.choose(root);
      return true;
    },
    gallery,
    copyExample: exampleCopy,
    search(query) {
      const { root } = folder;
      if (root === undefined) return { matches: [], isComplete: true };
      return engine.runWithin(10, "The search", "search", [query, root, workspace.texts]);
    },

    ask: (...args) => engine.runWithin(15, "Checking", "ask", [...args, workspace.texts, folder.root]),

    tests: () => engine.run("tests", [folder.root, workspace.texts]),
    test: (request) => tester.test(request, workspace.texts),
    stopTests: () => tester.stop(),

    menuEntries,
    chooseMenuEntry: (entry) => chooseMenuEntry(window, entry),
    theme(theme) {
      if (theme === undefined) return nativeTheme.themeSource;
      nativeTheme.themeSource = theme;
      installMenus(window, folder.recent);
      return theme;
    },
  };
}
