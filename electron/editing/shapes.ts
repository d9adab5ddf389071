/** The editor's part of the bridge. */
import type { CaseResult } from "../../compiler/driver/test-program.ts";
import type { Backend } from "../../compiler/program-map.ts";
import type { Question } from "../../compiler/service/service.ts";
import type { SourceRange } from "../../compiler/syntax/source.ts";

/** Texts cross the bridge with `\n` line endings and no byte order mark. */
export interface OpenFile {
  readonly path: string;
  readonly text: string;
  /** What the file held when it was last read or saved. */
  readonly saved: string;
}

export interface Session {
  /** The files that were open last time, with their unsaved text. */
  readonly files: readonly OpenFile[];
  readonly active: string | undefined;
  /** Those named on the command line, or at the very first start an example. */
  readonly toOpen: readonly string[];
}

export interface DiskChange {
  readonly path: string;
  /** Absent if the file is gone, or cannot be read. */
  readonly text: string | undefined;
}

export interface ProjectFiles {
  readonly root: string | undefined;
  readonly files: readonly string[];
  readonly isComplete: boolean;
  /** Earlier roots, the latest first. */
  readonly recent: readonly string[];
}

export interface Example {
  readonly name: string;
  readonly summary: string;
  readonly code: string;
}

export interface Query {
  readonly pattern: string;
  readonly replacement: string;
  readonly matchesCase: boolean;
  readonly isWholeWord: boolean;
  readonly isRegular: boolean;
}

export interface Match {
  readonly range: SourceRange;
  /** The line that holds it. */
  readonly excerpt: string;
  readonly replacement?: string;
}

export interface Matches {
  readonly matches: readonly Match[];
  readonly isComplete: boolean;
}

/** A file with test blocks. A case without a line is a property. */
export interface TestedFile {
  readonly path: string;
  readonly cases: readonly { readonly entry: string; readonly line?: number; readonly label: string }[];
}

export interface TestRequest {
  readonly path: string;
  readonly backend: Backend;
  readonly device: string;
  readonly entry?: string;
  readonly lines?: readonly number[];
}

export interface TestReport {
  readonly results: readonly CaseResult[];
  /** Why the file failed, if it was not for a case. */
  readonly failure: string | undefined;
}

export interface MenuEntry {
  readonly label: string;
  /** The menus that it is in. */
  readonly within: readonly string[];
  readonly keys: string | undefined;
  readonly isChecked: boolean;
}

export type Theme = "system" | "light" | "dark";
export type FileAction = "new" | "move" | "delete";

/** Each is about the project of a program. */
export interface PackageRequests {
  hasManifest(path: string): boolean;
  /** Gives the number of packages, unless the user backs out or stops it. */
  syncPackages(path: string): number | undefined;
  stopSync(): void;
}

/** A request that shows a dialog gives `undefined` or `false` if the user backs out. */
export interface EditingRequests extends PackageRequests {
  restore(): Session;
  /** Gives `undefined` if there is no such file. */
  open(path: string): OpenFile | undefined;
  prelude(name: string): string;
  chooseFile(): OpenFile | undefined;
  createFile(folder: string | undefined): OpenFile | undefined;
  activate(path: string): void;
  edit(path: string, text: string): void;
  save(path: string): OpenFile | undefined;
  saveAs(path: string): OpenFile | undefined;
  close(path: string): boolean;
  /** The open files that another program has changed. */
  diskChanges(): readonly DiskChange[];
  /** Says that the user knows the file to hold this text, so that saving need not ask. */
  acknowledge(path: string, text: string): void;
  /** Gives the new path. */
  moveFile(path: string): string | undefined;
  deleteFile(path: string): boolean;
  fileMenu(isFolder: boolean): FileAction | undefined;

  project(): ProjectFiles;
  /** Without a path, it asks for one. */
  openFolder(path: string | undefined): boolean;
  gallery(): readonly Example[];
  /** Gives the path of the user's copy. */
  copyExample(name: string): string;
  search(query: Query): Matches;

  /** Asks the language service. */
  ask(question: Question, path: string, args: readonly (number | string)[]): unknown;

  tests(): readonly TestedFile[];
  /** Gives `undefined` if it was stopped. */
  test(request: TestRequest): TestReport | undefined;
  stopTests(): void;

  menuEntries(): readonly MenuEntry[];
  chooseMenuEntry(entry: Pick<MenuEntry, "label" | "within">): void;
  /** Gives the theme, after changing it if one is given. */
  theme(theme: Theme | undefined): Theme;
}

export type EditingCommand =
  | `${"new" | "open" | "close" | "next" | "previous"}-file`
  | "open-folder"
  | "save"
  | "save-as"
  | "save-all"
  | "undo"
  | "redo"
  | "find"
  | "find-in-files"
  | "toggle-comment"
  | "format"
  | "rename"
  | "quick-fix"
  | "complete"
  | "describe"
  | `go-to-${"file" | "symbol" | "line" | "definition" | "references" | "problem"}`
  | "go-back"
  | "commands"
  | "focus-editor"
  | "focus-files"
  | "focus-outline"
  | "split"
  | "focus-other-side"
  | `toggle-${"sidebar" | "inspector" | "panels"}`
  | "settings"
  | "welcome"
  | "test-file"
  | "test-project";

export type EditingNotification =
  /** Files may have changed, come or gone. */
  { readonly kind: "disk" } | { readonly kind: "folder"; readonly path: string };
