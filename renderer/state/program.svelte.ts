/** The program that Run would run: what the checker says of it, and the entry point, input and device chosen. */
import { isError } from "../../compiler/syntax/diagnostics.ts";
import type { CheckResult, DeviceChoice, OfferedEntry } from "../../electron/bridge.ts";
import type { Form, Outline, OutlinedKernel } from "../../profiles/languages/shapes.ts";
import type { Input, RunRequest } from "../../profiles/run.ts";
import { messageOf, request } from "../bridge.ts";
import { Preference } from "./preference.svelte.ts";

/** An offer is remembered by its label, so that it follows edits to its test block. */
export type InputChoice = { readonly offer: string } | { readonly own: Input };

const unchecked: CheckResult = { diagnostics: [], entries: [], files: [] };

/** Lets a burst of keys pass. Meanwhile the editor has the lines in sight checked. */
const checkDelayMs = 150;

/** Another language's compiler is slower, and waits for a longer pause. */
const compileDelayMs = 300;

export const deviceKey = ({ backend, id, target }: DeviceChoice): string =>
  `${backend} ${id}${target ? ` ${target}` : ""}`;

export class Program {
  readonly path: string;
  checked: CheckResult = $state.raw(unchecked);
  /** Why the last check gave no answer. */
  checkFailure: string | undefined = $state();
  /** Whether `checked` is of the text as it now stands. */
  isCurrent = $state(false);
  /** The launch form as it was last edited or read, unless it cannot be. */
  form: Form | undefined = $state.raw();

  readonly #entryName: Preference<string>;
  readonly #inputs: Preference<Readonly<Record<string, InputChoice | undefined>>>;
  #edits = 0;
  #checking: Promise<void> | undefined;

  constructor(path: string) {
    this.path = path;
    this.#entryName = new Preference(`entry ${path}`, "main");
    this.#inputs = new Preference(`inputs ${path}`, {});
    this.#checking = this.#check(0);
  }

  get entry(): OfferedEntry | undefined {
    const { entries } = this.checked;
    return entries.find(({ name }) => name === this.#entryName.value) ?? entries.at(0);
  }

  /** Set if it is not Futhark. */
  get outline(): Outline | undefined {
    return this.checked.outline;
  }

  get kernel(): OutlinedKernel | undefined {
    const kernels = this.outline?.kernels;
    return kernels?.find(({ name }) => name === this.#entryName.value) ?? kernels?.at(0);
  }

  /** An entry point's, or a kernel's. */
  get entryName(): string | undefined {
    return (this.entry ?? this.kernel)?.name;
  }

  saveForm(form: Form): void {
    this.form = form;
    void request("saveForm", this.path, form);
    this.recheck();
  }

  chooseEntry(name: string): void {
    this.#entryName.value = name;
  }

  /** The label of the chosen offer, unless the input is the user's own. */
  get offer(): string | undefined {
    const choice = this.#choice;
    if (choice && "own" in choice) return undefined;
    const offers = this.entry?.inputs ?? [];
    return (offers.find(({ label }) => label === choice?.offer) ?? offers.at(0))?.label;
  }

  get input(): Input | undefined {
    const choice = this.#choice;
    return choice && "own" in choice ? choice.own : this.entry?.inputs.find(({ label }) => label === this.offer)?.input;
  }

  chooseInput(choice: InputChoice): void {
    if (this.entry) this.#inputs.value = { ...this.#inputs.value, [`entry ${this.entry.name}`]: choice };
  }

  /** Chooses an entry point, and the input of the first of some test cases that has one on offer. */
  async aimAt(entry: string, cases: readonly number[] = []): Promise<void> {
    await this.#checking;
    this.chooseEntry(entry);
    const offer = this.entry?.inputs.find(({ line }) => line !== undefined && cases.includes(line));
    if (offer) this.chooseInput({ offer: offer.label });
  }

  /** Ends once `checked` is current. */
  get settled(): Promise<void> | undefined {
    return this.#checking;
  }

  recheck(): void {
    this.isCurrent = false;
    this.#edits++;
    this.#checking ??= this.#check(checkDelayMs);
  }

  async runRequest(device: DeviceChoice | undefined): Promise<RunRequest> {
    await this.#checking;
    return {
      path: this.path,
      entry: this.entryName,
      input: this.input,
      target: device?.target,
      backend: device?.backend,
      device: device?.id,
    };
  }

  get #choice(): InputChoice | undefined {
    return this.entry && this.#inputs.value[`entry ${this.entry.name}`];
  }

  /** One check is under way at a time, and an answer about text that has since changed is dropped. */
  async #check(delayMs: number): Promise<void> {
    while (!this.isCurrent) {
      const edits = this.#edits;
      await new Promise((resolve) => setTimeout(resolve, delayMs));
      if (edits !== this.#edits) continue;
      const answer = await request("check", this.path).catch(messageOf);
      if (answer !== undefined && edits === this.#edits) this.#accept(answer);
    }
    this.#checking = undefined;
  }

  #accept(answer: CheckResult | string): void {
    const result = typeof answer === "string" ? { ...this.checked, diagnostics: [] } : answer;
    // Half-typed text loses entry points and imports, which would make the toolbar flicker.
    const isPartial = result.diagnostics.some(isError) && this.checked.entries.length > 0;
    this.checked = isPartial ? { ...this.checked, diagnostics: result.diagnostics } : result;
    this.checkFailure = typeof answer === "string" ? answer : undefined;
    this.form = result.outline?.form;
    this.isCurrent = true;
    if (result.outline) void this.#askCompiler();
  }

  async #askCompiler(): Promise<void> {
    const edits = this.#edits;
    await new Promise((resolve) => setTimeout(resolve, compileDelayMs));
    if (edits !== this.#edits) return;
    const diagnostics = await request("compilerDiagnostics", this.path).catch(() => []);
    if (edits === this.#edits) this.checked = { ...this.checked, diagnostics };
  }
}
