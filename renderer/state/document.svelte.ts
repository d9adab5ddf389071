/** One text, and the editors that show it. */
import { Annotation, EditorState, Text, Transaction, type Extension } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import type { DiskChange, OpenFile } from "../../electron/editing/shapes.ts";
import { request } from "../bridge.ts";
import { changesBetween } from "../editor/places.ts";
import { serviceExtensions, sourceExtensions } from "../editor/source-view.ts";
import type { RunAction } from "../editor/survey.ts";
import type { Runnable } from "../../compiler/service/survey.ts";
import { fileName } from "../labels.ts";

export interface DocumentHooks {
  /** Hears when a text is edited, or a file is closed or renamed. */
  readonly onChange: () => void;
  readonly perform: (path: string, action: RunAction, runnable: Runnable) => void;
}

export const isPrelude = (path: string): boolean => path.startsWith("/prelude/");

const textOf = (text: string) => Text.of(text.split("\n"));
/** Marks a change that was made in another of the document's editors. */
const echo = Annotation.define<true>();

export class Document {
  readonly path: string;
  /** Set if this is not the file, but its text as a run recorded it. */
  readonly recordedIn: number | undefined;
  /** The others, recorded or from the prelude, cannot be edited. */
  readonly isFile: boolean;
  readonly title: string;
  /** The editor in which it was last shown. */
  view: EditorView;
  text: Text;
  cursor = $state(0);
  readonly isUnsaved: boolean;
  /** What another program did to the file, until the user has decided about it. */
  onDisk: DiskChange | undefined = $state.raw();
  #saved: Text;
  #views: readonly EditorView[] = [];
  readonly #hooks: DocumentHooks;

  constructor({ path, text, saved }: OpenFile, hooks: DocumentHooks, recordedIn?: number) {
    this.path = path;
    this.recordedIn = recordedIn;
    this.isFile = recordedIn === undefined && !isPrelude(path);
    this.title = fileName(path) + (recordedIn === undefined ? "" : ` in #${recordedIn}`);
    this.#hooks = hooks;
    this.text = $state.raw(EditorState.create({ doc: text }).doc);
    this.#saved = $state.raw(saved === text ? this.text : textOf(saved));
    this.isUnsaved = $derived(this.text.length !== this.#saved.length || !this.text.eq(this.#saved));
    this.view = $state.raw(this.addView());
  }

  addView(): EditorView {
    const { path } = this;
    const role: Extension = this.isFile
      ? serviceExtensions(path, (action, runnable) => this.#hooks.perform(path, action, runnable))
      : EditorState.readOnly.of(true);
    const listener = EditorView.updateListener.of((update) => this.#hear(update));
    const view = new EditorView({ doc: this.text, extensions: [sourceExtensions(this.title, path), listener, role] });
    this.#views = [...this.#views, view];
    return view;
  }

  useView(view: EditorView): void {
    this.view = view;
    this.cursor = view.state.selection.main.head;
  }

  removeView(view: EditorView): void {
    this.#views = this.#views.filter((other) => other !== view);
    if (this.view === view && this.#views.length > 0) this.useView(this.#views[0]);
    view.destroy();
  }

  markSaved(saved: string): void {
    this.#saved = textOf(saved);
    this.onDisk = undefined;
  }

  /** Takes it that the file holds this text. */
  acknowledge(text: string): void {
    this.markSaved(text);
    void request("acknowledge", this.path, text);
  }

  /** Takes on the file's text as one edit that can be undone, and keeps the cursor in place. */
  load(text: string): void {
    this.view.dispatch({ changes: changesBetween(this.text.toString(), text), userEvent: "load" });
    this.acknowledge(text);
  }

  #hear({ view, state, docChanged, selectionSet, changes, transactions }: ViewUpdate): void {
    if (view === this.view && (docChanged || selectionSet)) this.cursor = state.selection.main.head;
    if (!docChanged || transactions.some((change) => change.annotation(echo))) return;
    this.text = state.doc;
    void request("edit", this.path, state.doc.toString());
    const annotations = [echo.of(true), Transaction.remote.of(true)];
    for (const other of this.#views) if (other !== view) other.dispatch({ changes, annotations });
    this.#hooks.onChange();
  }
}
