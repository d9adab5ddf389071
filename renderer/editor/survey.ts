/** Keeps what the service says of the visible lines up to date: problems, inlay hints, folds and run actions. */
import { foldGutter, foldService } from "@codemirror/language";
import { RangeSet, RangeValue, type Extension, type Text } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, WidgetType, type ViewUpdate } from "@codemirror/view";
import type { Runnable, Survey } from "../../compiler/service/survey.ts";
import { markLayer } from "./code-view.ts";
import { markingDiagnostics } from "./diagnostics.ts";
import { element } from "./markup.ts";
import { extentOf, nearestLine } from "./places.ts";
import { askQuietly } from "./service.ts";

export type RunAction = "run" | "profile" | "test";
export type Performer = (action: RunAction, runnable: Runnable) => void;

const longestHint = 36;
/** Lets the keystroke be drawn, and the request for completions go first. */
const nextFrameDrawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/** The labels of widgets are drawn by the style sheet, so that they are no part of the text. */
function labelled<Made extends HTMLElement>(made: Made, label: string): Made {
  made.dataset.label = label;
  return made;
}

class HintWidget extends WidgetType {
  readonly label: string;

  constructor(label: string) {
    super();
    this.label = label;
  }

  override eq({ label }: HintWidget): boolean {
    return label === this.label;
  }

  override ignoreEvent(): boolean {
    return false;
  }

  toDOM(): HTMLElement {
    const isLong = this.label.length > longestHint;
    const hint = labelled(element("span", "cm-hint"), isLong ? `${this.label.slice(0, longestHint - 1)}…` : this.label);
    return Object.assign(hint, { title: isLong ? this.label : "", ariaHidden: "true" });
  }
}

class ActionsWidget extends WidgetType {
  readonly runnable: Runnable;
  readonly #perform: Performer;

  constructor(runnable: Runnable, perform: Performer) {
    super();
    this.runnable = runnable;
    this.#perform = perform;
  }

  override eq({ runnable }: ActionsWidget): boolean {
    return JSON.stringify(runnable) === JSON.stringify(this.runnable);
  }

  override get estimatedHeight(): number {
    return 17;
  }

  toDOM(): HTMLElement {
    const { entry, cases, hasTests } = this.runnable;
    const actions: RunAction[] = cases
      ? ["test", "run", "profile"]
      : ["run", "profile", ...(hasTests ? ["test" as const] : [])];
    const buttons = actions.map((action) => {
      const label = action[0].toUpperCase() + action.slice(1);
      return Object.assign(labelled(element("button", ""), label), {
        ariaLabel: `${label} ${cases ? "this block" : entry}`,
        tabIndex: -1,
        onclick: () => this.#perform(action, this.runnable),
      });
    });
    return element("div", "cm-actions", ...buttons);
  }
}

class Fold extends RangeValue {}

const hints = markLayer(Decoration.none);
const actions = markLayer(Decoration.none);
const folds = markLayer(RangeSet.of<Fold>([]));

export const showingHints = EditorView.decorations.from(hints.field);
export const showingActions = EditorView.decorations.from(actions.field);

function marksOf(text: Text, survey: Survey, perform: Performer) {
  const hintMarks = survey.hints.map(({ range, label }) =>
    Decoration.widget({ widget: new HintWidget(label), side: 1 }).range(extentOf(text, range).to),
  );
  const actionMarks = survey.runnables.map((runnable) =>
    Decoration.widget({ widget: new ActionsWidget(runnable, perform), block: true, side: -1 }).range(
      nearestLine(text, runnable.line).from,
    ),
  );
  const foldMarks = survey.folds.map(({ line, endLine }) =>
    new Fold().range(nearestLine(text, line).to, nearestLine(text, endLine).to),
  );
  return [
    hints.effect(Decoration.set(hintMarks, true)),
    actions.effect(Decoration.set(actionMarks, true)),
    folds.effect(RangeSet.of(foldMarks, true)),
  ];
}

/** One request is under way at a time, and an answer about text that has since changed is dropped. */
const surveyor = ViewPlugin.define((view, { path, perform }: { path: string; perform: Performer }) => {
  let [isStale, isBusy, isDestroyed] = [false, false, false];
  async function refresh(): Promise<void> {
    isStale = true;
    if (isBusy) return;
    isBusy = true;
    while (isStale) {
      await nextFrameDrawn();
      isStale = false;
      if (isDestroyed || !view.dom.isConnected) break;
      const [{ doc }, { from, to }] = [view.state, view.viewport];
      const survey = await askQuietly("survey", path, from, to);
      if (!survey || view.state.doc !== doc) continue;
      view.dispatch(markingDiagnostics(view.state, survey.diagnostics, to), { effects: marksOf(doc, survey, perform) });
    }
    isBusy = false;
  }
  return {
    refresh,
    update: ({ docChanged, viewportMoved }: ViewUpdate) => void ((docChanged || viewportMoved) && refresh()),
    destroy: () => void (isDestroyed = true),
  };
});

export const resurvey = (view: EditorView): void => void view.plugin(surveyor)?.refresh();

export const surveyFor = (path: string, perform: Performer): Extension => [
  surveyor.of({ path, perform }),
  [hints, actions, folds].map(({ field }) => field),
  foldService.of((state, _, lineEnd) => {
    let found: { from: number; to: number } | null = null;
    state
      .field(folds.field)
      .between(lineEnd, lineEnd, (from, to) => void (from === lineEnd && to > from && (found = { from, to })));
    return found;
  }),
  foldGutter({
    markerDOM: (isOpen) => element("span", isOpen ? "cm-fold open" : "cm-fold"),
    foldingChanged: ({ state, startState }) => state.field(folds.field) !== startState.field(folds.field),
  }),
];
