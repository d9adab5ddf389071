/** What the palette offers. The first character of its text chooses among files, commands, symbols and lines. */
import { request } from "../bridge.ts";
import { fileName, folderOf, pathWithin } from "../labels.ts";
import { symbolsOf } from "../project/symbols.ts";
import type { Workbench } from "../state/workbench.svelte.ts";

export interface Choice {
  readonly label: string;
  readonly detail: string;
  /** What is matched besides the label. */
  readonly fullName: string;
  readonly keys?: string;
  readonly icon?: string;
  readonly choose: () => unknown;
}

export type Mode = "" | ">" | "@" | ":";

export const modeOf = (text: string): Mode => (/^[>@:]/.exec(text)?.[0] ?? "") as Mode;

function files(workbench: Workbench): Choice[] {
  const { documents, editing } = workbench;
  const open = documents.files.filter((document) => document !== documents.active).map(({ path }) => path);
  return [...new Set([...open, ...(editing.project?.files ?? [])])].map((path) => {
    const fullName = pathWithin(editing.project?.root, path);
    const choose = () => documents.open(path).then(() => workbench.obey("focus-editor"));
    return { label: fileName(path), detail: folderOf(fullName), fullName, choose };
  });
}

async function commands(): Promise<Choice[]> {
  return (await request("menuEntries")).map(({ label, within, keys, isChecked }) => ({
    label,
    detail: within.join(" › ") + (isChecked ? " ✓" : ""),
    fullName: [...within, label].join(" "),
    keys,
    choose: () => request("chooseMenuEntry", { label, within }),
  }));
}

async function symbols(workbench: Workbench): Promise<Choice[]> {
  return (await symbolsOf(workbench.documents.active)).map(({ name, kind, within, nameRange }) => ({
    label: name,
    detail: within.join("."),
    fullName: [...within, name].join("."),
    icon: kind,
    choose: () => workbench.goTo(nameRange),
  }));
}

export async function choicesFor(mode: Mode, workbench: Workbench): Promise<Choice[]> {
  return mode === ">" ? commands() : mode === "@" ? symbols(workbench) : mode === "" ? files(workbench) : [];
}

/** For `12` or `12:5`. */
export function lineChoice(text: string, workbench: Workbench): Choice[] {
  const { active } = workbench.documents;
  const [, line, column = "1"] = /^(\d+)(?::(\d+)?)?$/.exec(text) ?? [];
  if (!active || active.recordedIn !== undefined || !line) return [];
  const place = { file: active.path, line: Math.min(Number(line), active.text.lines), column: Number(column) };
  return [
    { label: `Go to line ${place.line}`, detail: active.title, fullName: "", choose: () => workbench.goTo(place) },
  ];
}
