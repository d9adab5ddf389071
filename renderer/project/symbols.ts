/** A file's outline as a flat list. */
import type { OutlineItem } from "../../compiler/service/outline.ts";
import { askQuietly } from "../editor/service.ts";
import type { Document } from "../state/document.svelte.ts";

export interface ListedSymbol extends OutlineItem {
  /** The modules that it is in. */
  readonly within: readonly string[];
}

const flattened = (items: readonly OutlineItem[], within: readonly string[]): ListedSymbol[] =>
  items.flatMap((item) => [{ ...item, within }, ...flattened(item.children, [...within, item.name])]);

export const symbolsOf = async (document: Document | undefined): Promise<ListedSymbol[]> =>
  flattened((document?.isFile && (await askQuietly("outline", document.path))) || [], []);
