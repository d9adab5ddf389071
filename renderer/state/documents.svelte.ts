/** The editor's tabs. */
import { EditorState, type Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { OpenFile } from "../../electron/bridge.ts";
import { request, RequestError } from "../bridge.ts";
import { changesBetween } from "../editor/places.ts";
import { sourceExtensions } from "../editor/source-view.ts";
import { fileName } from "../labels.ts";

export class Document {
  readonly path: string;
  /** Set if this is not the file, but its text as a run recorded it. */
  readonly recordedIn: number | undefined;
  readonly title: string;
  readonly view: EditorView;
  text: Text;
  #saved: Text;
  readonly isUnsaved: boolean;

  constructor({ path, text, saved }: OpenFile, onEdit: () => void, recordedIn?: number) {
    this.path = path;
    this.recordedIn = recordedIn;
    this.title = fileName(path) + (recordedIn === undefined ? "" : ` in #${recordedIn}`);
    const reportEdits = EditorView.updateListener.of(({ docChanged, state }) => {
      if (!docChanged) return;
      this.text = state.doc;
      void request("edit", path, state.doc.toString());
      onEdit();
    });
    const role = recordedIn === undefined ? reportEdits : EditorState.readOnly.of(true);
    this.view = new EditorView({ doc: text, extensions: [sourceExtensions(this.title), role] });
    this.text = $state.raw(this.view.state.doc);
    this.#saved = $state.raw(this.view.state.toText(saved));
    this.isUnsaved = $derived(!this.text.eq(this.#saved));
  }

  markSaved({ saved }: OpenFile): void {
    this.#saved = this.view.state.toText(saved);
  }

  /** Takes on another text as one edit that can be undone, and keeps the cursor in place. */
  replaceWith(file: OpenFile): void {
    this.view.dispatch({ changes: changesBetween(this.text.toString(), file.text) });
    this.markSaved(file);
  }
}

export class Documents {
  all: readonly Document[] = $state.raw([]);
  active: Document | undefined = $state.raw();
  readonly #onChange: () => void;

  /** `onChange` hears of every change to what the compiler would read. */
  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get files(): Document[] {
    return this.all.filter(({ recordedIn }) => recordedIn === undefined);
  }

  find(path: string, recordedIn?: number): Document | undefined {
    return this.all.find((document) => document.path === path && document.recordedIn === recordedIn);
  }

  async restore(): Promise<void> {
    const { files, active, toOpen } = await request("restore");
    this.all = files.map((file) => new Document(file, this.#onChange));
    if (active !== undefined) this.active = this.find(active);
    for (const path of toOpen) void this.open(path);
  }

  activate(document: Document): Document {
    this.active = document;
    if (document.recordedIn === undefined) void request("activate", document.path);
    return document;
  }

  /** Moves along the tabs, and round at their ends. */
  cycle(step: number): void {
    const next = this.active && this.all.at((this.all.indexOf(this.active) + step) % this.all.length);
    if (next) this.activate(next);
  }

  async open(path: string): Promise<Document> {
    const document = await this.openIfPresent(path);
    if (!document) throw new RequestError(`Cannot open ${path}: there is no such file.`);
    return document;
  }

  async openIfPresent(path: string): Promise<Document | undefined> {
    const document = this.find(path);
    return document ? this.activate(document) : this.#show(await request("open", path));
  }

  /** One tab serves for all the recorded versions of a file. */
  openRecorded(path: string, text: string, run: number): Document {
    const known = this.find(path, run);
    if (known) return this.activate(known);
    const other = this.all.find((document) => document.path === path && document.recordedIn !== undefined);
    return this.#add(new Document({ path, text, saved: text }, this.#onChange, run), other);
  }

  async chooseFile(): Promise<void> {
    this.#show(await request("chooseFile"));
  }

  async createFile(): Promise<void> {
    const file = await request("createFile");
    if (file) this.#show(file)?.replaceWith(file);
  }

  async save(document: Document): Promise<void> {
    const file = document.recordedIn === undefined && (await request("save", document.path));
    if (file) document.markSaved(file);
  }

  async saveAs(document: Document): Promise<void> {
    const file = document.recordedIn === undefined && (await request("saveAs", document.path));
    if (!file) return;
    if (file.path === document.path) return document.markSaved(file);
    const overwritten = this.find(file.path);
    if (overwritten) this.#remove(overwritten);
    this.#add(new Document(file, this.#onChange), document);
    this.#onChange();
  }

  async close(document: Document): Promise<void> {
    if (document.recordedIn === undefined && !(await request("close", document.path))) return;
    this.#remove(document);
    this.#onChange();
  }

  /** Catches up with what other programs wrote. */
  async reload(): Promise<void> {
    for (const file of await request("reload")) {
      const document = this.find(file.path);
      if (document && !document.isUnsaved) document.replaceWith(file);
    }
    this.#onChange();
  }

  #show(file: OpenFile | undefined): Document | undefined {
    if (!file) return undefined;
    const known = this.find(file.path);
    return known ? this.activate(known) : this.#add(new Document(file, this.#onChange));
  }

  #add(document: Document, replaced?: Document): Document {
    this.all = replaced ? this.all.with(this.all.indexOf(replaced), document) : [...this.all, document];
    return this.activate(document);
  }

  #remove(document: Document): void {
    const position = this.all.indexOf(document);
    this.all = this.all.filter((other) => other !== document);
    if (this.active !== document) return;
    const next = this.all.at(Math.min(position, this.all.length - 1));
    this.active = next && this.activate(next);
  }
}
