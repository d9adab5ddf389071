/** The tabs, in one group or in two side by side, and how they are remembered between starts. */
import type { EditorView } from "@codemirror/view";
import type { Document } from "./document.svelte.ts";
import { Preference } from "./preference.svelte.ts";

export interface Tab {
  readonly document: Document;
  readonly view: EditorView;
  /** The offset of the first line in sight. */
  top: number;
}

interface StoredTab {
  readonly path: string;
  readonly cursor: number;
  readonly top: number;
  readonly isActive: boolean;
}

export class Group {
  tabs: readonly Tab[] = $state.raw([]);
  active: Tab | undefined = $state.raw();

  tabOf(document: Document): Tab | undefined {
    return this.tabs.find((tab) => tab.document === document);
  }

  move(tab: Tab, position: number): void {
    if (this.tabs.includes(tab)) this.tabs = this.tabs.filter((other) => other !== tab).toSpliced(position, 0, tab);
  }
}

export class Groups {
  all: readonly Group[] = $state.raw([new Group()]);
  focused: Group = $state.raw(this.all[0]);
  readonly #stored = new Preference<{ groups: StoredTab[][]; focused: number }>("tabs", { groups: [], focused: 0 });

  get tabs(): Tab[] {
    return this.all.flatMap(({ tabs }) => tabs);
  }

  /** The group that is not focused, which is made if there is none. */
  other(): Group {
    if (this.all.length === 1) this.all = [...this.all, new Group()];
    return this.all.find((group) => group !== this.focused)!;
  }

  /** The document's tab in a group, which is added if it has none. */
  add(document: Document, group = this.focused): Tab {
    const known = group.tabOf(document);
    if (known) return known;
    const isShown = this.tabs.some((tab) => tab.document === document);
    const tab = { document, view: isShown ? document.addView() : document.view, top: 0 };
    group.tabs = [...group.tabs, tab];
    group.active ??= tab;
    return tab;
  }

  select(tab: Tab): void {
    this.focused = this.#groupOf(tab);
    this.focused.active = tab;
    tab.document.useView(tab.view);
  }

  /** A second group goes with its last tab. */
  remove(tab: Tab): void {
    const group = this.#groupOf(tab);
    const position = group.tabs.indexOf(tab);
    group.tabs = group.tabs.toSpliced(position, 1);
    if (group.active === tab) group.active = group.tabs.at(Math.min(position, group.tabs.length - 1));
    if (!group.active && this.all.length > 1) [this.focused] = this.all = this.all.filter((other) => other !== group);
    tab.document.removeView(tab.view);
  }

  remember(): void {
    const groups = this.all.map(({ tabs, active }) =>
      tabs
        .filter(({ document }) => document.isFile)
        .map(({ document: { path }, view, top }) => {
          const isActive = view === active?.view;
          return { path, cursor: view.state.selection.main.head, top, isActive };
        }),
    );
    this.#stored.value = { groups, focused: this.all.indexOf(this.focused) };
  }

  /** Arranges documents as they were last remembered. Those that were not go last in the first group. */
  restore(documents: readonly Document[]): void {
    const { groups, focused } = this.#stored.value;
    for (const stored of groups) {
      const known = stored.filter(({ path }) => documents.some((document) => document.path === path));
      const group = known.length > 0 && this.focused.active ? this.other() : this.focused;
      for (const { path, cursor, top, isActive } of known) {
        const tab = this.add(
          documents.find((document) => document.path === path)!,
          group,
        );
        tab.view.dispatch({ selection: { anchor: Math.min(cursor, tab.document.text.length) } });
        tab.top = top;
        if (isActive) group.active = tab;
      }
    }
    for (const document of documents) if (!this.tabs.some((tab) => tab.document === document)) this.add(document);
    this.focused = this.all[focused] ?? this.focused;
  }

  #groupOf(tab: Tab): Group {
    return this.all.find(({ tabs }) => tabs.includes(tab)) ?? this.focused;
  }
}
