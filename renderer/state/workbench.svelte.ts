/** The window's state as a whole, and the commands that change it. */
import { tick, untrack } from "svelte";
import type { SourceRange } from "../../compiler/syntax/source.ts";
import type { Command, DeviceChoice, Notification, Panel } from "../../electron/bridge.ts";
import { isProgram } from "../../profiles/language-text.ts";
import type { Failure, KernelStatistics, RunOutcome, RunRequest } from "../../profiles/run.ts";
import { listen, messageOf, request, RequestError } from "../bridge.ts";
import { Toolchains } from "../compare/toolchains.svelte.ts";
import { Debugging } from "../debug/debugging.svelte.ts";
import { Explorer } from "../explain/explorer.svelte.ts";
import { Inspection } from "../inspect/inspection.svelte.ts";
import { Matrices } from "../matrix/matrices.svelte.ts";
import { locator, offsetOf } from "../editor/places.ts";
import { moveCursor } from "../editor/code-view.ts";
import { Catalogue } from "../runs/catalogue.svelte.ts";
import { Targets } from "../targets/targets.svelte.ts";
import { Tuner } from "../tune/tuner.svelte.ts";
import { Captures } from "../values/captures.svelte.ts";
import type { Document } from "./document.svelte.ts";
import { Documents } from "./documents.svelte.ts";
import { editingCommands, isEditingCommand } from "./editing-commands.ts";
import { Editing } from "./editing.svelte.ts";
import { panelsFor } from "./panels.ts";
import { Preference } from "./preference.svelte.ts";
import { deviceKey, Program } from "./program.svelte.ts";
import { Runs } from "./runs.svelte.ts";

/** The one thing that is lit in every view: a kernel, an allocation or a copy of the run on show. */
export interface Selection {
  readonly kernel?: KernelStatistics;
  /** The table row that was chosen, if it is not a kernel's. */
  readonly row?: object;
  /** Of an allocation, a copy or a wait: a position in the program map. */
  readonly site?: number;
  readonly sources: readonly SourceRange[];
  /** The view in which it was chosen, which therefore does not scroll to it. */
  readonly origin: "panel" | "source" | "code";
}

const isPanelCommand = (command: Command): command is `show-${Panel}` => command.startsWith("show-");

export class Workbench {
  readonly documents = new Documents({
    onChange: () => {
      this.editing.edits++;
      this.editing.revise();
    },
    perform: (...action) => void this.editing.perform(...action),
  });
  readonly editing: Editing = new Editing(this);
  readonly runs = new Runs();
  readonly catalogue = new Catalogue(this);
  readonly toolchains: Toolchains = new Toolchains(() => this.program?.outline?.language ?? "futhark");
  readonly targets = new Targets();
  readonly matrices = new Matrices(this.runs);
  readonly inspection: Inspection = new Inspection(this);
  readonly explorer: Explorer = new Explorer(this);
  readonly captures: Captures = new Captures(this);
  readonly debugging: Debugging = new Debugging(this);
  readonly tuner = new Tuner(this);
  program: Program | undefined = $state.raw();
  /** This machine's. Empty until they have been found. */
  devices: readonly DeviceChoice[] = $state.raw([]);
  panel: Panel = $state("kernels");
  /** What went wrong with the last command. */
  notice: string | undefined = $state();
  isStarted = $state(false);

  /** Showing another run clears it. */
  selection: Selection | undefined = $derived.by(() => void this.runs.shown);

  readonly #device = new Preference("device", "");
  #findingDevices: Promise<unknown> | undefined;
  /** The panel that a failed run's message displaced. */
  #displacedPanel: Panel | undefined;

  get device(): DeviceChoice | undefined {
    return (
      this.allDevices.find((device) => deviceKey(device) === this.#device.value) ??
      this.allDevices.find(({ target }) => !target)
    );
  }

  /** Those that the program can run on. */
  get allDevices(): readonly DeviceChoice[] {
    const backends = this.program?.outline?.backends;
    return [...this.devices, ...this.targets.devices].filter(({ backend }) => !backends || backends.includes(backend));
  }

  /** For what runs only on this machine. */
  get localDevice(): DeviceChoice | undefined {
    return this.device?.target ? this.allDevices.find(({ target }) => !target) : this.device;
  }

  async foundLocalDevice(): Promise<DeviceChoice | undefined> {
    await this.foundDevice();
    return this.localDevice;
  }

  async foundDevice(): Promise<DeviceChoice | undefined> {
    await Promise.all([this.#findingDevices, this.program?.settled]);
    return this.device;
  }

  chooseDevice(key: string): void {
    this.#device.value = key;
  }

  async start(): Promise<void> {
    listen((notification) => void this.#hear(notification));
    addEventListener("unhandledrejection", (event) => {
      this.notice = messageOf(event.reason);
      if (event.reason instanceof RequestError) event.preventDefault();
    });
    addEventListener(
      "focus",
      () => void Promise.all([this.editing.catchUp(), this.runs.refresh(), this.targets.refresh()]),
    );
    $effect.root(() => {
      this.explorer.follow();
      $effect(() => {
        const { active, files } = this.documents;
        untrack(() => this.#followEditor(active, files));
      });
    });
    await this.documents.restore();
    this.isStarted = true;
    this.editing.start();
    void this.runs.refresh();
    void this.catalogue.import("importNamedRuns");
    void this.toolchains.refresh();
    const finding = [request("devices").then((devices) => (this.devices = devices)), this.targets.refresh()];
    this.#findingDevices = Promise.allSettled(finding);
    await Promise.all(finding);
  }

  chooseProgram(path: string): void {
    this.program = new Program(path);
    if (!panelsFor(path).includes(this.panel)) this.panel = "kernels";
    if (this.runs.shown?.run.path !== path) void this.#showLatestOf(path);
  }

  /** A program that has a form and no run yet opens on its form. */
  async #showLatestOf(path: string): Promise<void> {
    await this.runs.showLatestOf(path);
    const isNew = this.program?.path === path && !this.runs.shown && !this.runs.progress;
    if (isNew && this.panel === "kernels" && panelsFor(path).includes("launch")) this.panel = "launch";
  }

  async run(options: Partial<RunRequest> = {}): Promise<void> {
    const { program } = this;
    if (!program) return;
    const prepare = async () => {
      // A build command reads the files on disk.
      for (const file of program.form?.build ? this.documents.files : [])
        if (file.isUnsaved) await this.documents.save(file);
      await this.foundDevice();
      return { ...(await program.runRequest(this.device)), toolchain: this.toolchains.chosen, ...options };
    };
    await this.record(prepare, (runRequest) => request("record", runRequest));
  }

  /** Shows the run that `ask` makes, or why it failed. */
  async record<Plan>(prepare: () => Promise<Plan>, ask: (plan: Plan) => Promise<RunOutcome>): Promise<void> {
    const { runs } = this;
    if (runs.progress) return;
    await runs.record(prepare, ask);
    if (runs.failure && runs.failure.kind !== "cancelled") {
      this.#displacedPanel ??= this.panel;
      this.panel = "output";
      this.editing.show("panels");
    } else if (!runs.failure) {
      if (this.panel === "output") this.panel = this.#displacedPanel ?? "output";
      if (this.panel === "launch" && !runs.comparison) this.panel = "kernels";
      this.#displacedPanel = undefined;
    }
  }

  /** Shows a stored run beside its program. */
  async openRun(id: number, baseline?: number): Promise<void> {
    await this.runs.show(id, baseline);
    const { shown } = this.runs;
    if (shown?.run.id !== id) return;
    const { path } = shown.run;
    if (this.documents.active?.recordedIn === undefined && path === this.program?.path) return;
    if (!(await this.#openIfReadable(path))) this.openRecorded(path);
  }

  /** Opens a file's text as it was when the run on show was recorded. */
  openRecorded(path: string): Document | undefined {
    const { shown } = this.runs;
    return shown && path in shown.texts
      ? this.documents.openRecorded(path, shown.texts[path], shown.run.id)
      : undefined;
  }

  selectKernel(kernel: KernelStatistics, origin: Selection["origin"] = "panel"): void {
    this.select({ kernel, sources: kernel.sources, origin });
  }

  select(selection: Selection): void {
    this.selection = selection;
    const [main] = selection.sources;
    if (main && selection.origin !== "source") void this.#reveal(main);
  }

  /** Puts the cursor at a place in a file as it now stands. */
  async goTo(place: NonNullable<Failure["place"]>): Promise<void> {
    this.editing.leaveTrail();
    this.editing.wantsWelcome = false;
    const { view } = await this.documents.open(place.file);
    await tick();
    moveCursor(view, offsetOf(view.state.doc, place.line, place.column));
    view.focus();
  }

  async obey(command: Command): Promise<unknown> {
    this.notice = undefined;
    if (isEditingCommand(command)) return editingCommands[command](this);
    if (isPanelCommand(command)) return this.#showPanel(command.slice("show-".length) as Panel);
    switch (command) {
      case "run":
        return this.run();
      case "run-with-counters":
        return this.run({ counters: true });
      case "check":
      case "trace":
      case "open-code":
        return this.inspection.obey(command);
      case "capture":
        return (await this.captures.captureAtCursor()) || this.captures.capture();
      case "debug":
      case "step-over":
      case "step-into":
      case "step-out":
      case "step-back":
      case "stop-debugging":
      case "toggle-breakpoint":
        return this.debugging.obey(command);
      case "cancel":
        return this.runs.cancel();

      default:
        return this.catalogue.obey(command);
    }
  }

  async #showPanel(panel: Panel): Promise<void> {
    this.panel = panel;
    this.editing.show("panels");
    await tick();
    document.querySelector<HTMLElement>("#panel [tabindex='0']")?.focus();
  }

  async #hear(notification: Notification): Promise<void> {
    if (notification.kind === "command") await this.obey(notification.command);
    else if (notification.kind === "open") await this.documents.open(notification.path);
    else if (notification.kind === "folder") await this.editing.openFolder(notification.path);
    else if (notification.kind === "disk") await this.editing.catchUp();
    else if (notification.kind === "notice") this.notice = notification.text;
    else if (this.runs.progress) this.runs.progress = notification.progress;
  }

  /** The file being edited is the program, unless the program imports it. */
  #followEditor(active: Document | undefined, files: readonly Document[]): void {
    const { program } = this;
    const isOpen = files.some(({ path }) => path === program?.path);
    if (!isOpen) this.program = undefined;
    if (!active?.isFile || !isProgram(active.path)) return;
    const isPart = active.path === program?.path || program?.checked.files.includes(active.path);
    if (!isOpen || !isPart) this.chooseProgram(active.path);
  }

  #openIfReadable(path: string): Promise<Document | undefined> {
    return this.documents.openIfPresent(path).catch(() => undefined);
  }

  /** Scrolls to an expression of the run on show: in the file if it is still there, and else in the recorded text. */
  async #reveal(range: SourceRange): Promise<void> {
    const { shown } = this.runs;
    if (!shown || !(range.file in shown.texts)) return;
    const place = (document?: Document) => document && locator(shown.texts[range.file], document.text)(range);
    const isReadingRecord = this.documents.active?.recordedIn === shown.run.id;
    const file = isReadingRecord ? undefined : await this.#openIfReadable(range.file);
    const target = place(file) ? file : this.openRecorded(range.file);
    const found = place(target);
    await tick();
    if (target && found) moveCursor(target.view, found.from);
  }
}
