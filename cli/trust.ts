/** `kenaz trust`. */
import { resolve } from "node:path";
import { distrust, trust, trustedFolders } from "../profiles/trust.ts";
import { printable } from "./table.ts";

export interface TrustOptions {
  readonly remove?: true;
}

export function changeTrust(folder: string | undefined, { remove }: TrustOptions): void {
  if (remove) return distrust(folder ?? ".");
  if (folder === undefined) return trustedFolders().forEach((path) => console.log(printable(path)));
  trust(folder);
  console.error(`The commands that ${printable(resolve(folder))} names may now run.`);
}
