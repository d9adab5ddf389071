/** The state around the editor: the project, the settings, what is on show, and where the cursor has been. */
import { tick, untrack } from "svelte";
import type { Edit } from "../../compiler/service/edits.ts";
import type { Runnable } from "../../compiler/service/survey.ts";
import type { ProjectFiles } from "../../electron/editing/shapes.ts";
import { request, RequestError } from "../bridge.ts";
import { changesOf } from "../editor/places.ts";
import { format } from "../editor/refactoring.ts";
import type { RunAction } from "../editor/survey.ts";
import { formatCount, plural } from "../labels.ts";
import type { Document } from "./document.svelte.ts";
import { Preference } from "./preference.svelte.ts";
import { Search } from "./search.svelte.ts";
import { defaultSettings, type Settings } from "./settings.ts";
import { Tests, type TestChoice } from "./tests.svelte.ts";
import type { Workbench } from "./workbench.svelte.ts";

export type SidebarView = "files" | "search" | "outline";
export type Part = "sidebar" | "inspector" | "panels";

interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

const mostEditedFiles = 200;
const mostPlaces = 100;
const remarkMs = 5000;
const rememberMs = 300;

export class Editing {
  project: ProjectFiles | undefined = $state.raw();
  readonly search = new Search();
  readonly tests = new Tests();
  readonly sidebar = new Preference<SidebarView>("sidebar", "files");
  readonly hidden = new Preference<Partial<Record<Part, boolean>>>("hidden", {});
  /** While the palette is open, the text that it opened with. */
  palette: string | undefined = $state();
  showsSettings = $state(false);
  /** The welcome page also shows unasked, when there is nothing else. */
  wantsWelcome = $state(false);
  /** A passing word on the last command, for the status bar. */
  lastRemark: string | undefined = $state();
  /** Counts the times that an open or a stored file may have changed, for the views that follow them. */
  revision = $state(0);
  /** Counts those in which an open one did. */
  edits = $state(0);

  readonly #settings = new Preference<Partial<Settings>>("settings", {});
  readonly settings: Settings = $derived({ ...defaultSettings, ...this.#settings.value });
  readonly #workbench: Workbench;
  #places: Place[] = [];
  #remarkTimer: number | undefined;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  /** Once the documents have been restored. */
  start(): void {
    const { documents, runs } = this.#workbench;
    const remember = () => documents.groups.remember();
    addEventListener("pagehide", remember);
    $effect.root(() => {
      $effect(() => {
        void [documents.groups.tabs, documents.groups.focused.active, documents.active?.cursor];
        const timer = setTimeout(remember, rememberMs);
        return () => clearTimeout(timer);
      });
      $effect(() => {
        void [documents.active, runs.shown, runs.progress, this.#workbench.panel];
        untrack(() => (this.wantsWelcome = false));
      });
    });
    void this.catchUp();
  }

  /** Looks at what other programs may have done. */
  async catchUp(): Promise<void> {
    const reloading = this.#workbench.documents.reload().then(() => this.revise());
    [this.project] = await Promise.all([request("project"), reloading]);
  }

  /** After anything that the compiler reads may have changed. */
  revise(): void {
    this.revision++;
    this.#workbench.program?.recheck();
  }

  configure(change: Partial<Settings>): void {
    this.#settings.value = { ...this.#settings.value, ...change };
  }

  show(part: Part, isShown = true): void {
    if (isShown) this.wantsWelcome &&= part === "sidebar";
    if (Boolean(this.hidden.value[part]) === isShown) this.hidden.value = { ...this.hidden.value, [part]: !isShown };
  }

  async showSidebar(view: SidebarView, focused: string): Promise<void> {
    this.sidebar.value = view;
    this.show("sidebar");
    await tick();
    const target = document.querySelector<HTMLElement>(`#sidebar ${focused}`);
    target?.focus();
    if (target instanceof HTMLInputElement) target.select();
  }

  remark(text: string): void {
    this.lastRemark = text;
    clearTimeout(this.#remarkTimer);
    this.#remarkTimer = window.setTimeout(() => (this.lastRemark = undefined), remarkMs);
  }

  /** Files of other projects are closed, unless they have unsaved text. */
  async openFolder(path?: string): Promise<void> {
    if (!(await request("openFolder", path))) return;
    const { documents } = this.#workbench;
    await this.catchUp();
    const isForeign = ({ path, isUnsaved }: Document) => !isUnsaved && !path.startsWith(`${this.project?.root}/`);
    for (const document of documents.all.filter(isForeign)) await documents.close(document);
    await this.showSidebar("files", "[tabindex='0']");
  }

  /** Notes where the cursor is, before it jumps. */
  leaveTrail(): void {
    const { active } = this.#workbench.documents;
    if (!active || active.recordedIn !== undefined) return;
    const { number, from } = active.text.lineAt(active.cursor);
    this.#places = [
      ...this.#places.slice(-mostPlaces),
      { file: active.path, line: number, column: active.cursor - from + 1 },
    ];
  }

  async goBack(): Promise<void> {
    const [earlier, last] = [this.#places.slice(0, -1), this.#places.at(-1)];
    if (last) await this.#workbench.goTo(last).finally(() => (this.#places = earlier));
  }

  /** The files are opened and left unsaved, so that each change can be looked at and undone. */
  async applyEdits(edits: readonly (Edit & { readonly excerpt?: string })[], verb: string): Promise<void> {
    const byFile = [...Map.groupBy(edits, ({ range }) => range.file)];
    if (byFile.length > mostEditedFiles)
      throw new RequestError(
        `That would change ${formatCount(byFile.length)} files, and the limit is ${mostEditedFiles}.`,
      );
    const documents = await Promise.all(byFile.map(([path]) => this.#workbench.documents.load(path)));
    for (const [position, { text, title }] of documents.entries()) {
      const isStale = ({ range: { line }, excerpt }: (typeof edits)[number]) =>
        line > text.lines || (excerpt !== undefined && excerpt !== text.line(line).text);
      if (byFile[position][1].some(isStale))
        throw new RequestError(`${title} changed meanwhile, so nothing was replaced.`);
    }
    for (const [position, { view, text }] of documents.entries())
      view.dispatch({ changes: changesOf(text, byFile[position][1]) });
    this.remark(`${verb} ${plural(edits.length, "place")} in ${plural(documents.length, "file")}, not yet saved`);
  }

  async replaceAll(): Promise<void> {
    const { matches, isComplete } = await request("search", this.search.query);
    if (!isComplete) throw new RequestError(`There are more than ${formatCount(matches.length)} matches to replace.`);
    await this.applyEdits(
      matches.map(({ range, excerpt, replacement = "" }) => ({ range, excerpt, text: replacement })),
      "Replaced",
    );
  }

  async save(chosen: readonly Document[]): Promise<void> {
    const { documents, program } = this.#workbench;
    const { formatsOnSave, afterSave } = this.settings;
    for (const document of chosen) {
      // Text with a syntax error is saved as it is.
      if (formatsOnSave) await format(document).catch(() => {});
      if (!(await documents.save(document))) return;
    }
    if (!program || chosen.length === 0) return;
    if (afterSave === "run") void this.#workbench.run();
    if (afterSave === "test") void this.test({ path: program.path });
  }

  async test(choice?: TestChoice): Promise<void> {
    this.#workbench.panel = "tests";
    this.show("panels");
    const device = await this.#workbench.foundLocalDevice();
    if (device) await this.tests.run(device, choice);
  }

  /** Carries out one of the actions above an entry point or a test block. */
  async perform(path: string, action: RunAction, { entry, cases }: Runnable): Promise<void> {
    const workbench = this.#workbench;
    if (action === "test") return this.test(cases ? { path, lines: cases } : { path, entry });
    if (workbench.program?.path !== path) workbench.chooseProgram(path);
    await workbench.program?.aimAt(entry, cases);
    workbench.panel = action === "run" ? "output" : "kernels";
    this.show("panels");
    await workbench.run(action === "run" ? { repetitions: 1 } : {});
  }
}
