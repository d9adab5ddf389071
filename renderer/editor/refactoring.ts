/** The commands that ask the service about the cursor's place, and act on the answer. */
import { showDialog } from "@codemirror/view";
import { RequestError } from "../bridge.ts";
import type { Document } from "../state/document.svelte.ts";
import type { Workbench } from "../state/workbench.svelte.ts";
import { offerActions } from "./completion.ts";
import { changesBetween } from "./places.ts";
import { ask } from "./service.ts";

function unlessRefused<Answer extends object>(answer: Answer | { readonly refusal: string }): Answer {
  if ("refusal" in answer) throw new RequestError(answer.refusal.replaceAll("`", ""));
  return answer;
}

export async function goToDefinition({ path, cursor }: Document, workbench: Workbench): Promise<void> {
  const found = await ask("definition", path, cursor);
  if (found) await workbench.goTo(found);
  else workbench.editing.remark("No definition was found for what is at the cursor");
}

export async function findReferences({ path, cursor }: Document, { editing }: Workbench): Promise<void> {
  const found = await ask("references", path, cursor);
  if (found.length === 0) return editing.remark("There is no name at the cursor");
  editing.search.showReferences(found);
  await editing.showSidebar("search", "[role=option]");
}

export async function rename({ path, cursor, view, text }: Document, { documents, editing }: Workbench): Promise<void> {
  const { name } = unlessRefused<{ name: string }>(await ask("prepareRename", path, cursor));
  const input = { type: "text", name: "name", value: name, spellcheck: "false" };
  const { result, close } = showDialog(view, {
    label: `Rename ${name} to`,
    input,
    submitLabel: "Rename",
    top: true,
    focus: true,
  });
  const form = await result;
  view.dispatch({ effects: close });
  view.focus();
  const chosen = (form?.elements.namedItem("name") as HTMLInputElement | undefined)?.value.trim();
  if (!chosen || chosen === name || view.state.doc !== text) return;
  const texts = documents.files.map((document) => document.text);
  const { edits } = unlessRefused(await ask("rename", path, cursor, chosen));
  if (documents.files.some((document) => !texts.includes(document.text)))
    throw new RequestError("The text changed meanwhile, so nothing was renamed.");
  await editing.applyEdits(edits, "Renamed");
}

export async function quickFix({ path, cursor, view, text }: Document, { editing }: Workbench): Promise<void> {
  const actions = await ask("actions", path, cursor);
  if (actions.length === 0) editing.remark("There is no quick fix here");
  else if (view.state.doc === text) offerActions(view, actions);
}

export async function format({ path, view, text }: Document): Promise<void> {
  const formatted = unlessRefused(await ask("formatted", path));
  if (view.state.doc === text) view.dispatch({ changes: changesBetween(text.toString(), formatted.text) });
}
