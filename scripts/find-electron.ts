/** Bundled for `kenaz app`. Prints the path of Electron for the package in the given folder, once it can start. */
import { electronExecutable } from "./set-up/electron.ts";
import { desktopLibraries, meetNeeds } from "./set-up/system.ts";
import { reportSetUpError } from "./set-up/tools.ts";

try {
  meetNeeds([desktopLibraries]);
  console.log(electronExecutable(process.argv[2]));
} catch (error) {
  reportSetUpError(error);
}
