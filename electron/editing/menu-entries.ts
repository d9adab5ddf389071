/** The native menus as a flat list, so that the command palette offers whatever they do. */
import { Menu, type BrowserWindow, type MenuItem } from "electron";
import type { MenuEntry } from "./shapes.ts";

/** An ampersand marks the key of a menu, unless it is doubled. */
const plain = (label: string) => label.replace(/&(.)/g, "$1");

function itemsOf(menu: Menu | null, within: readonly string[] = []): (readonly [MenuEntry, MenuItem])[] {
  return (menu?.items ?? []).flatMap((item) => {
    if (item.type === "separator" || !item.enabled || !item.visible) return [];
    const label = plain(item.label);
    if (item.submenu) return itemsOf(item.submenu, [...within, label]);
    const keys = item.accelerator?.replace(/CmdOrCtrl|CommandOrControl|Control/, "Ctrl");
    return [[{ label, within, keys, isChecked: item.checked }, item] as const];
  });
}

export const menuEntries = (): MenuEntry[] => itemsOf(Menu.getApplicationMenu()).map(([entry]) => entry);

export function chooseMenuEntry(window: BrowserWindow, { label, within }: Pick<MenuEntry, "label" | "within">): void {
  const found = itemsOf(Menu.getApplicationMenu()).find(
    ([entry]) => entry.label === label && entry.within.join() === within.join(),
  );
  if (found) Reflect.apply(found[1].click, found[1], [{}, window, window.webContents]);
}
