/** The bindings that are chosen for capture, and the values that have been captured or opened. */
import { bareDeclaration, nodesAround } from "../../compiler/syntax/nodes.ts";
import { parseFile } from "../../compiler/syntax/parser.ts";
import { sourceFile } from "../../compiler/syntax/source.ts";
import { isFuthark } from "../../profiles/language-text.ts";
import type { ValueSet } from "../../profiles/values/shapes.ts";
import { request } from "../bridge.ts";
import type { Workbench } from "../state/workbench.svelte.ts";

export interface NumberedSet extends ValueSet {
  readonly number: number;
}

/** Older ones are deleted, as they may be large. */
const mostSets = 6;

/** As `function.name`, if a pattern binds a name there. */
function bindingAt(text: string, offset: number): string | undefined {
  const { declarations } = parseFile(sourceFile("", text));
  const around = nodesAround(declarations.map(bareDeclaration), offset);
  const [inner] = around;
  const definition = around.findLast((node) => node.kind === "definition");
  return definition && inner.kind === "name" && "name" in inner ? `${definition.name.name}.${inner.name}` : undefined;
}

export class Captures {
  /** Newest first. */
  sets: readonly NumberedSet[] = $state.raw([]);
  shown: NumberedSet | undefined = $state.raw();
  /** The name of the array on show, which stays chosen from one set to the next. */
  arrayName: string | undefined = $state();
  #names: Readonly<Record<string, readonly string[] | undefined>> = $state.raw({});
  #count = 0;
  readonly #workbench: Workbench;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  get names(): readonly string[] {
    return this.#names[this.#workbench.program?.path ?? ""] ?? [];
  }

  set names(names: readonly string[]) {
    this.#names = { ...this.#names, [this.#workbench.program?.path ?? ""]: names };
  }

  /** Adds the binding at the cursor, if there is one, and captures. */
  async captureAtCursor(): Promise<boolean> {
    const { active } = this.#workbench.documents;
    const name = active && isFuthark(active.path) && bindingAt(active.text.toString(), active.cursor);
    if (!name) return false;
    if (!this.names.includes(name)) this.names = [...this.names, name];
    this.arrayName = name;
    await this.capture();
    return true;
  }

  async capture(): Promise<void> {
    const workbench = this.#workbench;
    const { program, runs } = workbench;
    if (!program) return;
    await runs.occupy(
      async () => program.runRequest(await workbench.foundDevice()),
      async (run) => this.#add(await request("capture", run, this.names)),
    );
  }

  async openFile(): Promise<void> {
    const set = await request("chooseArrayFile");
    if (set) this.#add(set);
  }

  #add(set: ValueSet): void {
    if (set.failure?.kind === "cancelled") return;
    this.shown = { ...set, number: ++this.#count };
    const all = [this.shown, ...this.sets];
    this.sets = all.slice(0, mostSets);
    void request(
      "forgetArrays",
      all.slice(mostSets).flatMap(({ arrays }) => arrays.map(({ path }) => path)),
    );
    this.#workbench.panel = "values";
    this.#workbench.editing.show("panels");
  }
}
