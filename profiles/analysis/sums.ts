/** Small folds over figures. */

export function total<Item>(items: Iterable<Item>, figure: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += figure(item);
  return sum;
}

/** The first of the items with the greatest figure, if that is above 0. */
export function greatest<Item>(items: Iterable<Item>, figure: (item: Item) => number): Item | undefined {
  let best: Item | undefined;
  let most = 0;
  for (const item of items) if (figure(item) > most) [best, most] = [item, figure(item)];
  return best;
}
