/** Arrow keys for a group of tabs, rows or options, which then takes a single stop of the Tab key. */

/** Moves the focus among the children of the element that handles the key. Enter clicks one, as may reaching it. */
export function rove(
  event: KeyboardEvent & { currentTarget: HTMLElement },
  { isRow = false, clicks = true } = {},
): void {
  const items = [...event.currentTarget.children];
  const position = items.findIndex((item) => item === event.target);
  const targets: Record<string, number | undefined> = {
    [isRow ? "ArrowLeft" : "ArrowUp"]: position - 1,
    [isRow ? "ArrowRight" : "ArrowDown"]: position + 1,
    Home: 0,
    End: items.length - 1,
    Enter: position,
    " ": position,
  };
  const target = targets[event.key];
  if (target === undefined || position < 0 || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const item = items[target];
  if (!(item instanceof HTMLElement)) return;
  item.focus();
  if (clicks || event.key === "Enter" || event.key === " ") item.click();
}

/** The selected item takes the group's Tab stop, or the first if none is. */
export const tabStop = <Item>(items: readonly Item[], isSelected: (item: Item) => boolean): Item | undefined =>
  items.find(isSelected) ?? items.at(0);

/** An attachment that keeps a selected item in sight. */
export function keepInSight(element: HTMLElement): void {
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
}
