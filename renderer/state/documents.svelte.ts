/** The open documents: opening, saving and closing them, and keeping up with their files. */
import type { OpenFile } from "../../electron/editing/shapes.ts";
import { request, RequestError } from "../bridge.ts";
import { fileName } from "../labels.ts";
import { Document, isPrelude, type DocumentHooks } from "./document.svelte.ts";
import { Groups, type Tab } from "./groups.svelte.ts";

export class Documents {
  readonly groups = new Groups();
  readonly all: readonly Document[] = $derived([...Map.groupBy(this.groups.tabs, ({ document }) => document).keys()]);
  readonly active: Document | undefined = $derived(this.groups.focused.active?.document);
  readonly #hooks: DocumentHooks;

  constructor(hooks: DocumentHooks) {
    this.#hooks = hooks;
  }

  get files(): Document[] {
    return this.all.filter(({ isFile }) => isFile);
  }

  find(path: string, recordedIn?: number): Document | undefined {
    return this.all.find((document) => document.path === path && document.recordedIn === recordedIn);
  }

  async restore(): Promise<void> {
    const { files, active, toOpen } = await request("restore");
    this.groups.restore(files.map((file) => new Document(file, this.#hooks)));
    const last = this.find(active ?? "");
    if (last) this.activate(last);
    // Each failure becomes a notice of its own.
    const opening = toOpen.map((path) => this.open(path));
    for (const opened of opening) void opened.then();
    await Promise.allSettled(opening);
  }

  /** Shows it in the focused group, unless only the other has it. */
  activate(document: Document): Document {
    const { groups } = this;
    const known = groups.focused.tabOf(document) ?? groups.tabs.find((tab) => tab.document === document);
    this.select(known ?? groups.add(document));
    return document;
  }

  select(tab: Tab): void {
    this.groups.select(tab);
    if (tab.document.isFile) void request("activate", tab.document.path);
  }

  /** Moves along the tabs, and round at their ends. */
  cycle(step: number): void {
    const { tabs, active } = this.groups.focused;
    const next = active && tabs.at((tabs.indexOf(active) + step) % tabs.length);
    if (next) this.select(next);
  }

  /** Shows the active document on the other side too. */
  split(): void {
    const { groups } = this;
    const source = groups.focused.active;
    if (!source) return;
    const tab = groups.add(source.document, groups.other());
    tab.top = source.top;
    tab.view.dispatch({ selection: source.view.state.selection });
    this.select(tab);
  }

  async open(path: string): Promise<Document> {
    return this.activate(await this.load(path));
  }

  async openIfPresent(path: string): Promise<Document | undefined> {
    const document = await this.#loadIfPresent(path);
    return document && this.activate(document);
  }

  /** Gives it a tab, without showing it. */
  async load(path: string): Promise<Document> {
    const document = await this.#loadIfPresent(path);
    if (!document) throw new RequestError(`Cannot open ${path}: there is no such file.`);
    return document;
  }

  /** One tab serves for all the recorded versions of a file. */
  openRecorded(path: string, text: string, run: number): Document {
    const known = this.find(path, run);
    if (known) return this.activate(known);
    const other = this.all.find((document) => document.path === path && document.recordedIn !== undefined);
    return this.#replace(other, new Document({ path, text, saved: text }, this.#hooks, run));
  }

  async chooseFile(): Promise<void> {
    const file = await request("chooseFile");
    if (file) this.activate(this.#documentOf(file));
  }

  async createFile(folder?: string): Promise<void> {
    const file = await request("createFile", folder);
    if (file) this.activate(this.#documentOf(file)).load(file.text);
  }

  /** Gives whether it was saved. */
  async save(document: Document): Promise<boolean> {
    const file = document.isFile && (await request("save", document.path));
    if (file) document.markSaved(file.saved);
    return Boolean(file);
  }

  async saveAs(document: Document): Promise<void> {
    const file = document.isFile && (await request("saveAs", document.path));
    if (!file) return;
    if (file.path === document.path) return document.markSaved(file.saved);
    this.#remove(this.find(file.path));
    this.#replace(document, new Document(file, this.#hooks));
    this.#hooks.onChange();
  }

  async moveFile(path: string): Promise<void> {
    const target = await request("moveFile", path);
    if (target === undefined) return;
    this.#remove(this.find(target));
    const document = this.find(path);
    const file = document && (await request("open", target));
    if (file) this.#replace(document, new Document(file, this.#hooks));
    this.#hooks.onChange();
  }

  async deleteFile(path: string): Promise<void> {
    if (await request("deleteFile", path)) this.#remove(this.find(path));
  }

  /** Closing a file's last tab closes the file. */
  async closeTab(tab: Tab): Promise<void> {
    const isLast = !this.groups.tabs.some((other) => other !== tab && other.document === tab.document);
    if (isLast) return this.close(tab.document);
    this.groups.remove(tab);
    this.#reselect();
  }

  async close(document: Document): Promise<void> {
    if (document.isFile && !(await request("close", document.path))) return;
    this.#remove(document);
    this.#hooks.onChange();
  }

  /** Catches up with what other programs wrote. Where there is unsaved text, the user is left to decide. */
  async reload(): Promise<void> {
    const changes = await request("diskChanges");
    for (const document of this.files) {
      const change = changes.find(({ path }) => path === document.path);
      const text = change?.text;
      if (text !== undefined && (!document.isUnsaved || text === document.text.toString())) document.load(text);
      else document.onDisk = change;
    }
  }

  async #loadIfPresent(path: string): Promise<Document | undefined> {
    const known = this.find(path);
    if (known) return known;
    const text = isPrelude(path) ? await request("prelude", fileName(path)) : undefined;
    const file = text === undefined ? await request("open", path) : { path, text, saved: text };
    return file && this.#documentOf(file);
  }

  #documentOf(file: OpenFile): Document {
    return this.find(file.path) ?? this.groups.add(new Document(file, this.#hooks)).document;
  }

  #replace(old: Document | undefined, document: Document): Document {
    const { focused } = this.groups;
    const position = focused.tabs.findIndex((tab) => tab.document === old);
    const tab = this.groups.add(document);
    if (position >= 0) focused.move(tab, position);
    this.select(tab);
    this.#remove(old);
    return document;
  }

  #remove(document: Document | undefined): void {
    for (const tab of this.groups.tabs) if (tab.document === document) this.groups.remove(tab);
    this.#reselect();
  }

  #reselect(): void {
    const { active } = this.groups.focused;
    if (active) this.select(active);
  }
}
