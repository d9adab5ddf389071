/** A session of the step debugger. */
import type { DebugQuestion, DebugStop, ShownValue } from "../../compiler/driver/debugger.ts";
import type { DebugCommand } from "../../electron/bridge.ts";
import type { Reduction } from "../../profiles/reduce/reduce.ts";
import type { RunRequest } from "../../profiles/run.ts";
import { request } from "../bridge.ts";
import type { Workbench } from "../state/workbench.svelte.ts";
import { breakpointLines, toggleBreakpoint } from "./breakpoints.ts";

interface Session {
  readonly run: RunRequest;
  /** An edit ends the session, as steps are counted in the text that it began with. */
  readonly edits: number;
  /** The latest last. */
  readonly stops: readonly DebugStop[];
}

const moves = { debug: "on", "step-into": "into", "step-over": "over", "step-out": "out" } as const;

export class Debugging {
  view: "Step" | "Reduce" = $state("Step");
  /** The position in the stack whose variables are on show. */
  frame = $state(0);
  /** Newest first. */
  answers: readonly (ShownValue | string)[] = $state.raw([]);
  /** The latest, or why there is none. */
  reduction: Reduction | string | undefined = $state.raw();
  #session: Session | undefined = $state.raw();
  readonly #workbench: Workbench;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  get stops(): readonly DebugStop[] {
    const { editing, program } = this.#workbench;
    return this.#session?.edits === editing.edits && this.#session.run.path === program?.path
      ? this.#session.stops
      : [];
  }

  async obey(command: DebugCommand): Promise<void> {
    const { documents, editing } = this.#workbench;
    if (command === "toggle-breakpoint")
      return void (documents.active && toggleBreakpoint(documents.active.view, documents.active.cursor));
    this.#workbench.panel = "debug";
    this.view = "Step";
    editing.show("panels");
    if (command === "stop-debugging") this.#session = undefined;
    else if (command === "step-back") this.#session &&= { ...this.#session, stops: this.stops.slice(0, -1) };
    else await this.#move(moves[command]);
    this.chooseFrame(0);
  }

  chooseFrame(frame: number): void {
    this.frame = frame;
    const source = this.stops.at(-1)?.stack.at(frame)?.source;
    if (source) void this.#workbench.explorer.point([source]);
  }

  async evaluate(text: string): Promise<void> {
    const [stop, run] = [this.stops.at(-1), this.#session?.run];
    if (!stop || !run) return;
    const question = {
      from: stop.step,
      move: "stay",
      breakpoints: [],
      expression: { text, frame: this.frame },
    } as const;
    await this.#ask(
      () => Promise.resolve(run),
      question,
      ({ answer }) => (this.answers = [answer ?? "", ...this.answers].slice(0, 50)),
    );
  }

  /** Starts afresh unless the program is paused. */
  async #move(move: DebugQuestion["move"]): Promise<void> {
    const { program, documents, editing } = this.#workbench;
    if (!program) return;
    const last = this.stops.at(-1);
    const paused = last?.reason === "step" || last?.reason === "breakpoint" ? this.#session : undefined;
    const breakpoints = documents.files.flatMap(({ path, view }) =>
      breakpointLines(view).map((line) => ({ file: path, line })),
    );
    const [{ edits }, session] = [editing, this.#session];
    if (!paused) this.answers = [];
    await this.#ask(
      async () => paused?.run ?? program.runRequest(undefined),
      { from: paused && last ? last.step : -1, move: !paused && move !== "on" ? "into" : move, breakpoints },
      (stop, run) => {
        // The user may have stopped, or stepped back, meanwhile.
        if (this.#session === session) this.#session = { run, edits, stops: [...(paused?.stops ?? []), stop] };
      },
    );
  }

  async #ask(
    prepare: () => Promise<RunRequest>,
    question: DebugQuestion,
    hear: (stop: DebugStop, run: RunRequest) => unknown,
  ) {
    const { runs } = this.#workbench;
    await runs.occupy(prepare, async (run) => {
      runs.progress = { stage: "preparing", message: "Interpreting" };
      hear(await request("debug", run, question), run);
    });
  }
}
