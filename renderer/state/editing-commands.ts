/** What the editor's menu items do. */
import { startCompletion } from "@codemirror/autocomplete";
import { redo, toggleComment, undo } from "@codemirror/commands";
import { nextDiagnostic } from "@codemirror/lint";
import { openSearchPanel } from "@codemirror/search";
import type { EditorView } from "@codemirror/view";
import { tick } from "svelte";
import type { EditingCommand } from "../../electron/editing/shapes.ts";
import { findReferences, format, goToDefinition, quickFix, rename } from "../editor/refactoring.ts";
import { describeAtCursor } from "../editor/tooltips.ts";
import type { Document } from "./document.svelte.ts";
import type { Part } from "./editing.svelte.ts";
import type { Workbench } from "./workbench.svelte.ts";

type Deed = (workbench: Workbench) => unknown;

const inView =
  (command: (view: EditorView) => unknown): Deed =>
  ({ documents: { active } }) =>
    active && command(active.view);

const inFile =
  (command: (document: Document, workbench: Workbench) => unknown): Deed =>
  (workbench) =>
    workbench.documents.active?.isFile && command(workbench.documents.active, workbench);

/** A field that has the focus keeps its own history. */
const inHistory =
  (name: string, command: (view: EditorView) => unknown): Deed =>
  (workbench) =>
    document.activeElement?.matches("input, textarea") ? document.execCommand(name) : inView(command)(workbench);

const palette =
  (prefix: string): Deed =>
  ({ editing }) =>
    (editing.palette = prefix);

const toggle =
  (part: Part): Deed =>
  ({ editing }) =>
    editing.show(part, editing.hidden.value[part] === true);

export const editingCommands: Readonly<Record<EditingCommand, Deed>> = {
  "new-file": ({ documents }) => documents.createFile(),
  "open-file": ({ documents }) => documents.chooseFile(),
  "open-folder": ({ editing }) => editing.openFolder(),
  save: inFile((document, { editing }) => editing.save([document])),
  "save-as": inFile((document, { documents }) => documents.saveAs(document)),
  "save-all": ({ editing, documents }) => editing.save(documents.files.filter(({ isUnsaved }) => isUnsaved)),
  "close-file": ({ documents }) =>
    documents.groups.focused.active && documents.closeTab(documents.groups.focused.active),
  "next-file": ({ documents }) => documents.cycle(1),
  "previous-file": ({ documents }) => documents.cycle(-1),

  undo: inHistory("undo", undo),
  redo: inHistory("redo", redo),
  find: inView(openSearchPanel),
  "find-in-files"({ editing, documents: { active } }) {
    const { from = 0, to = 0 } = active?.view.state.selection.main ?? {};
    const selected = active?.text.sliceString(from, to) ?? "";
    editing.search.change(/^.+$/.test(selected) ? { pattern: selected, isRegular: false } : {});
    return editing.showSidebar("search", "input");
  },
  "toggle-comment": inView(toggleComment),
  format: inFile(format),
  rename: inFile(rename),
  "quick-fix": inFile(quickFix),
  complete: inFile(({ view }) => startCompletion(view)),
  describe: inFile(({ view, path }) => describeAtCursor(view, path)),

  "go-to-file": palette(""),
  "go-to-symbol": palette("@"),
  "go-to-line": palette(":"),
  commands: palette(">"),
  "go-to-definition": inFile(goToDefinition),
  "go-to-references": inFile(findReferences),
  "go-to-problem": inView(nextDiagnostic),
  "go-back": ({ editing }) => editing.goBack(),

  async "focus-editor"({ editing, documents }) {
    editing.wantsWelcome = false;
    await tick();
    documents.active?.view.focus();
  },
  "focus-files": ({ editing }) => editing.showSidebar("files", "[tabindex='0']"),
  "focus-outline": ({ editing }) => editing.showSidebar("outline", ""),
  split: ({ documents }) => documents.split(),
  "focus-other-side"({ documents }) {
    const other = documents.groups.all.find((group) => group !== documents.groups.focused);
    other?.active?.view.focus();
  },
  "toggle-sidebar": toggle("sidebar"),
  "toggle-inspector": toggle("inspector"),
  "toggle-panels": toggle("panels"),
  settings: ({ editing }) => (editing.showsSettings = true),
  welcome: ({ editing }) => (editing.wantsWelcome = true),

  "test-file": inFile(({ path }, { editing }) => editing.test({ path })),
  "test-project": ({ editing }) => editing.test(),
};

export const isEditingCommand = (command: string): command is EditingCommand => Object.hasOwn(editingCommands, command);
