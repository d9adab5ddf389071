/** Asking about trust. The dialogs are the system's, so the page can neither answer nor change them. */
import { dialog, type BrowserWindow } from "electron";
import type { TrustQuestion } from "../profiles/failure.ts";
import { distrust, trust, trustedFolders } from "../profiles/trust.ts";

export async function askForTrust(window: BrowserWindow, { folder, what }: TrustQuestion): Promise<boolean> {
  const { response } = await dialog.showMessageBox(window, {
    type: "warning",
    message: `Do you trust the authors of ${folder}?`,
    detail: `It asks to run ${what}\n\nA trusted folder's build commands, compilers and targets can do all that you can, and are not asked about again.`,
    buttons: ["Trust and Run", "Cancel"],
    defaultId: 1,
    cancelId: 1,
  });
  if (response === 0) trust(folder);
  return response === 0;
}

export async function reviewTrust(window: BrowserWindow): Promise<void> {
  const folders = trustedFolders();
  const { response } = await dialog.showMessageBox(window, {
    message: folders.length > 0 ? "These folders may run their own commands." : "No folder may run its own commands.",
    detail: folders.join("\n") || "Kenaz asks when one wants to.",
    buttons: folders.length > 0 ? ["Close", "Stop Trusting Them"] : ["Close"],
    cancelId: 0,
  });
  if (response === 1) folders.forEach(distrust);
}
