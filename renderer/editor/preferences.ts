/** The settings that change an editor. */
import { Compartment, Prec, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type { EditingCommand } from "../../electron/editing/shapes.ts";
import type { Settings } from "../state/settings.ts";
import { showingActions, showingHints } from "./survey.ts";

export const preferences = new Compartment();

export const extensionsFor = ({ showsHints, showsActions, wrapsLines }: Settings, isFile: boolean): Extension => [
  isFile && showsHints ? showingHints : [],
  isFile && showsActions ? showingActions : [],
  wrapsLines ? EditorView.lineWrapping : [],
];

/** Loaded only for those who ask for it. */
export async function vimKeys(obey: (command: EditingCommand) => Promise<unknown>): Promise<Extension> {
  const { vim, Vim } = await import("@replit/codemirror-vim");
  Vim.defineEx("write", "w", () => void obey("save"));
  Vim.defineEx("wall", "wa", () => void obey("save-all"));
  Vim.defineEx("quit", "q", () => void obey("close-file"));
  Vim.defineEx("wq", "wq", () => void obey("save").then(() => obey("close-file")));
  Vim.defineEx("vsplit", "vs", () => void obey("split"));
  const mapped = { gd: "go-to-definition", gr: "go-to-references", K: "describe" } as const;
  for (const [keys, command] of Object.entries(mapped)) {
    Vim.defineAction(command, () => void obey(command));
    Vim.mapCommand(keys, "action", command, {}, { context: "normal" });
  }
  return Prec.high(vim({ status: true }));
}
