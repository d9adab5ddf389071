/** Definitions and expressions that are entered one at a time. Each is a file that opens the one before it. */
import { resolve } from "node:path";
import { BuildError } from "../build-error.ts";
import { Interpreter, RunFailure, type Observers, type TypedValue } from "../interpreter/interpreter.ts";
import { typeOfValue } from "../interpreter/show.ts";
import { requireNoErrors, type Diagnostic } from "../syntax/diagnostics.ts";
import { parseFile } from "../syntax/parser.ts";
import { sourceFile, type SourceRange } from "../syntax/source.ts";
import { showType } from "../types/show.ts";
import type { Definition } from "../types/tree.ts";
import { anyPart } from "../types/types.ts";
import { checkFile, type Overlay } from "./sources.ts";

export type Variables = ReadonlyMap<string, TypedValue>;

export interface SessionObservers extends Observers {
  readonly warn: (warnings: readonly Diagnostic[]) => void;
}

/** What was entered is on the second line of its file. This makes places in a message refer to the entry itself. */
export const withEntryPlaces = (message: string): string =>
  message.replace(
    /(<input \d+>)\.fut:(\d+):(\d+(?:-)?)(?:(\d+):)?/g,
    (_, name: string, line: string, column: string, end?: string) =>
      `${name}:${Number(line) - 1}:${column}${end ? `${Number(end) - 1}:` : ""}`,
  );

const isEntered = ({ file }: SourceRange) => /^<input \d+>\.fut$/.test(file);

/** Its methods throw `ProgramError` and `RunFailure`. */
export class Session {
  readonly #observers: SessionObservers;
  readonly #interpreter: Interpreter;
  /** The text of each file as it was first read, so that the definitions stay as they were loaded. */
  readonly #texts: Record<string, string> = {};
  #opening = "";
  #count = 0;

  /** Begins with the definitions of the file at `path`, if there is one. */
  constructor(observers: SessionObservers, path?: string, unsaved?: Overlay) {
    this.#observers = observers;
    this.#interpreter = new Interpreter(observers);
    if (path === undefined) return;
    if (!path.endsWith(".fut")) throw new BuildError(`Cannot load ${path}: its name does not end in .fut.`);
    this.#keep(this.#check(path, () => true, unsaved));
  }

  static isDeclaration(text: string): boolean {
    const { declarations, diagnostics } = parseFile(sourceFile("", text));
    return diagnostics.length === 0
      ? declarations.length > 0
      : /^\s*(def|entry|type|module|open|import|local)\b(?!')/.test(text);
  }

  declare(text: string): void {
    // A plain import would be hidden from the entries that follow.
    this.#keep(this.#enter("", text.replace(/^\s*import\b/, "open $&")));
  }

  typeOf(expression: string, variables: Variables = new Map()): string {
    const { definition } = this.#define(expression, variables);
    return showType(definition.parameters.length > 0 ? definition.result : definition.type);
  }

  /** `variables` are those of a paused program. */
  evaluate(expression: string, variables: Variables = new Map()): TypedValue {
    const { definition, args } = this.#define(expression, variables);
    return this.#interpreter.call(definition, args);
  }

  #define(expression: string, variables: Variables): { definition: Definition; args: TypedValue["value"][] } {
    const words = new Set(expression.match(/[\w']+/g));
    const used = [...variables].filter(([name]) => words.has(name));
    const parameters = used.map(([name, { value, type }]) => {
      const concrete = typeOfValue(value, type);
      const isOpaque = anyPart(concrete, ({ kind }) => ["function", "abstract", "parameter"].includes(kind));
      if (isOpaque) throw new RunFailure(`${name} cannot be used here, as it has type ${showType(concrete)}.`, []);
      return `(${name}: ${showType(concrete)})`;
    });
    const { files } = this.#enter(`def it' ${parameters.join(" ")} =`, expression);
    return { definition: files.at(-1)!.definitions[0], args: used.map(([, { value }]) => value) };
  }

  #enter(header: string, text: string) {
    const path = `<input ${++this.#count}>.fut`;
    const overlay = { ...this.#texts, [path]: `${this.#opening} ${header}\n${text}` };
    return this.#check(path, (range) => range.file === path || !(resolve(range.file) in this.#texts), overlay);
  }

  #check(path: string, isNew: (range: SourceRange) => boolean, overlay?: Overlay) {
    const checked = checkFile(path, overlay);
    requireNoErrors(checked.diagnostics);
    // What one enters is often left to the default types, so those warnings would only be noise.
    const isNoise = ({ range, message }: Diagnostic) =>
      isEntered(range) && message.startsWith("nothing says which type");
    this.#observers.warn(checked.diagnostics.filter((warning) => isNew(warning.range) && !isNoise(warning)));
    return checked;
  }

  #keep({ sources }: ReturnType<typeof checkFile>): void {
    for (const { path, text } of sources) this.#texts[resolve(path)] = text;
    this.#opening = `open import ${JSON.stringify(sources[0].path.slice(0, -".fut".length))}`;
  }
}
