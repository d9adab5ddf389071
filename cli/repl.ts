/** `kenaz repl`. */
import { runInNewContext } from "node:vm";
import { backtrace, location } from "../compiler/core/origins.ts";
import { Session, withEntryPlaces } from "../compiler/driver/session.ts";
import type { StackFrame } from "../compiler/interpreter/interpreter.ts";
import { RunError } from "../profiles/failure.ts";
import { inSession, printing, printValue } from "./eval.ts";
import { Lines } from "./lines.ts";

interface Pause {
  readonly stack: readonly StackFrame[];
  frame: StackFrame;
}

type Command = readonly [argument: string, help: string, run: (argument: string) => void];

class Repl {
  readonly #lines = new Lines();
  readonly #observers = { ...printing, pause: (stack: readonly StackFrame[]) => this.#wait(stack) };
  readonly #skippedBreaks = new Set<string>();
  #session = new Session(this.#observers);
  #path: string | undefined;
  #pause: Pause | undefined;

  readonly #commands: Readonly<Record<string, Command>> = {
    load: ["FILE", "Forget what was entered, and load a file, by default the last one.", (path) => this.load(path)],
    type: ["EXPRESSION", "Show its type.", (text) => console.log(this.#session.typeOf(text, this.#variables))],
    frame: ["NUMBER", "At a breakpoint, use the variables of that call.", (number) => this.#chooseFrame(number)],
    unbreak: ["", "Do not stop at this breakpoint again.", () => this.#skippedBreaks.add(placeOf(this.#paused.stack))],
    cd: ["FOLDER", "Change the folder in which files are looked for.", (folder) => process.chdir(folder)],
    pwd: ["", "Show that folder.", () => console.log(process.cwd())],
    help: ["", "Show this list.", () => this.#help()],
    quit: ["", "Leave, as Ctrl-D does.", () => process.exit()],
  };

  get #variables() {
    return this.#pause?.frame.variables();
  }

  get #paused(): Pause {
    if (!this.#pause) throw new RunError("input", "The program is not at a breakpoint.");
    return this.#pause;
  }

  load(given: string): void {
    this.#path = given || this.#path;
    if (!this.#path) throw new RunError("input", "Name a file to load.");
    this.#session = new Session(this.#observers, this.#path);
  }

  async run(): Promise<void> {
    for (let line; (line = await this.#lines.edit("> ")) !== undefined;) {
      try {
        runInNewContext("obey()", { obey: () => this.#obey(line) }, { breakOnSigint: true });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw error;
        this.#pause = undefined;
        console.error("\nInterrupted.");
      }
    }
  }

  #obey(line: string): void {
    const text = line.trim();
    reporting(() => {
      if (text === "" || text.startsWith("--")) return;
      if (text.startsWith(":")) this.#command(text.slice(1));
      else if (Session.isDeclaration(text)) this.#session.declare(text);
      else printValue(this.#session.evaluate(text, this.#variables));
    });
  }

  #command(text: string): void {
    const [start] = text.split(/\s/, 1);
    const [, command] = Object.entries(this.#commands).find(([name]) => start && name.startsWith(start)) ?? [];
    if (!command) throw new RunError("input", `There is no command :${start}. :help lists them.`);
    command[2](text.slice(start.length).trim());
  }

  #help(): void {
    console.log("Enter an expression, a declaration, or the start of one of these commands:");
    for (const [name, [argument, help]] of Object.entries(this.#commands)) {
      console.log(`  :${`${name} ${argument}`.padEnd(17)}${help}`);
    }
  }

  #chooseFrame(number: string): void {
    const pause = this.#paused;
    const frame = /^\d+$/.test(number) && pause.stack.at(Number(number));
    if (!frame) throw new RunError("input", `Choose a frame from 0 to ${pause.stack.length - 1}.`);
    pause.frame = frame;
    console.log(
      withEntryPlaces(`${location(frame.origin)}, with: ${[...frame.variables().keys()].join(" ") || "no variables"}`),
    );
  }

  /** What is evaluated during a pause does not stop at breakpoints. */
  #wait(stack: readonly StackFrame[]): void {
    if (this.#pause || stack.length === 0 || this.#skippedBreaks.has(placeOf(stack))) return;
    console.log(withEntryPlaces(`Breakpoint. An empty line goes on.\n${backtrace(stack[0].origin).trimEnd()}`));
    this.#pause = { stack, frame: stack[0] };
    for (let line; (line = this.#lines.read("break> ")?.trim());) this.#obey(line);
    this.#pause = undefined;
  }
}

const placeOf = ([{ origin }]: readonly StackFrame[]) => location(origin);

function reporting(work: () => void): void {
  try {
    inSession(work);
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    console.error(error.message.replace(/^(?!error: )/, "error: "));
  }
}

export async function repl(path: string | undefined): Promise<void> {
  const session = new Repl();
  if (process.stdin.isTTY) console.log("Futhark in Kenaz's interpreter. :help lists the commands.");
  if (path) reporting(() => session.load(path));
  await session.run();
}
