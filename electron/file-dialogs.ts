/** The file commands that may have to ask the user something. */
import { existsSync, renameSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { app, dialog, shell, type BrowserWindow } from "electron";
import { formFileOf, isSource, languageOf, programExtensions, sourceExtensions } from "../profiles/language-text.ts";
import type { ProjectFolder } from "./editing/folder.ts";
import type { OpenFile } from "./editing/shapes.ts";
import type { Workspace } from "./workspace.ts";

const filters = [{ name: "Futhark, OpenCL C, CUDA, C and C++", extensions: sourceExtensions }];
const newTexts: Readonly<Record<string, string | undefined>> = {
  futhark: "def main [n] (xs: [n]f32) : f32 =\n  f32.sum (map (\\x -> x * x) xs)\n",
  opencl:
    "kernel void square(global float *xs, int n) {\n  int i = get_global_id(0);\n  if (i < n) xs[i] *= xs[i];\n}\n",
  cuda: "__global__ void square(float *xs, int n) {\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  if (i < n) xs[i] *= xs[i];\n}\n",
};

function asProgramPath(path: string): string {
  if (isSource(path)) return path;
  throw new Error(`Cannot open ${basename(path)}: a program's name ends in .${programExtensions.join(", .")}.`);
}

const folderOf = ({ active }: Workspace, root = app.getPath("home")) => (active === undefined ? root : dirname(active));

export async function chooseInputFile(window: BrowserWindow, workspace: Workspace): Promise<string | undefined> {
  const options = { title: "Choose a file of Futhark values", defaultPath: folderOf(workspace) };
  const { canceled, filePaths } = await dialog.showOpenDialog(window, options);
  return canceled ? undefined : filePaths[0];
}

export function fileDialogs(window: BrowserWindow, workspace: Workspace, project: ProjectFolder) {
  const folder = () => folderOf(workspace, project.root);

  /** Gives the position of the chosen answer. The one after the last is Cancel. */
  async function ask(message: string, detail: string, answers: readonly string[]): Promise<number> {
    const buttons = [...answers, "Cancel"];
    const options = { message, detail, buttons, cancelId: answers.length, noLink: true };
    return (await dialog.showMessageBox(window, { type: "warning", ...options })).response;
  }

  async function chooseTarget(title: string, defaultPath: string, source?: string): Promise<string | undefined> {
    const properties = ["showOverwriteConfirmation" as const];
    const { canceled, filePath } = await dialog.showSaveDialog(window, { title, defaultPath, filters, properties });
    if (canceled) return undefined;
    const target = isSource(filePath) ? filePath : filePath + extname(defaultPath);
    const name = basename(target);
    if (target !== source && workspace.isUnsaved(target)) throw new Error(`${name} is open with unsaved changes.`);
    // The system's dialog confirmed only the name as it was typed.
    const isUnconfirmed = target !== filePath && existsSync(target);
    if (isUnconfirmed && (await ask(`Replace ${name}?`, "A file of that name exists.", ["Replace"])) !== 0)
      return undefined;
    return target;
  }

  async function save(path: string): Promise<OpenFile | undefined> {
    if (workspace.isChangedOnDisk(path)) {
      const message = `Another program has changed ${basename(path)}.`;
      if ((await ask(message, "Saving will replace its changes with yours.", ["Overwrite"])) !== 0) return undefined;
    }
    return workspace.save(path);
  }

  return {
    save,

    async saveAs(path: string) {
      const target = await chooseTarget("Save As", path, path);
      return target === undefined ? undefined : workspace.save(path, target);
    },

    async createFile(within = folder()) {
      const target = await chooseTarget("New File", join(within, "untitled.fut"));
      return target === undefined ? undefined : workspace.create(target, newTexts[languageOf(target) ?? ""] ?? "");
    },

    async chooseFile() {
      const { canceled, filePaths } = await dialog.showOpenDialog(window, { defaultPath: folder(), filters });
      return canceled ? undefined : workspace.open(asProgramPath(filePaths[0]));
    },

    async chooseFolder() {
      const { canceled, filePaths } = await dialog.showOpenDialog(window, {
        defaultPath: folder(),
        properties: ["openDirectory"],
      });
      return canceled ? undefined : filePaths[0];
    },

    async moveFile(path: string) {
      const target = await chooseTarget("Rename or Move", path, path);
      if (target === undefined || target === path) return undefined;
      workspace.move(path, target);
      const [form, newForm] = [path, target].map(formFileOf);
      if (existsSync(form) && !existsSync(newForm)) renameSync(form, newForm);
      return target;
    },

    async deleteFile(path: string) {
      const detail = workspace.isUnsaved(path) ? "Its unsaved changes will be lost." : "It can be restored from there.";
      if ((await ask(`Move ${basename(path)} to the trash?`, detail, ["Move to Trash"])) !== 0) return false;
      await shell.trashItem(path);
      workspace.close(path);
      return true;
    },

    async close(path: string) {
      if (workspace.isUnsaved(path)) {
        const message = `Save your changes to ${basename(path)}?`;
        const answer = await ask(message, "They will be lost otherwise.", ["Save", "Don't Save"]);
        if (!(answer === 0 ? await save(path) : answer === 1)) return false;
      }
      workspace.close(path);
      return true;
    },
  };
}
