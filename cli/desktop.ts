/** `kenaz desktop`: a menu entry, file types and the command, for one user, in the places that freedesktop.org names. */
import { spawnSync } from "node:child_process";
import { lstatSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { makeFolder } from "../compiler/driver/folders.ts";
import fileTypes from "../desktop/file-types.json" with { type: "json" };
import manifest from "../package.json" with { type: "json" };
import { RunError } from "../profiles/failure.ts";
import { distFolder } from "./installation.ts";
import { warn } from "./report.ts";

const id = manifest.desktopName.replace(".desktop", "");

/** The key's own quoting comes first, and then the escapes that every value has. */
const execWord = (word: string) =>
  `"${word.replace(/["`$\\]/g, "\\$&")}"`.replaceAll("%", "%%").replaceAll("\\", "\\\\").replaceAll("\n", "\\n");

/** GLib looks for the program before it undoes `%%`, so a shell is named in its place. */
const desktopEntry = (command: string) => `[Desktop Entry]
Type=Application
Name=${manifest.productName}
Comment=${manifest.description}
Exec=/bin/sh ${execWord(command)} app %F
Icon=${id}
Categories=Development;IDE;Profiling;
MimeType=${fileTypes.fileAssociations.map(({ mimeType }) => `${mimeType};`).join("")}
StartupWMClass=${id}
`;

const mimeTypes = () => {
  const types = fileTypes.fileAssociations.map(
    ({ ext, description, mimeType }) =>
      `<mime-type type="${mimeType}"><comment>${description}</comment><glob pattern="*.${ext}"/></mime-type>\n`,
  );
  return `<?xml version="1.0"?>\n<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">\n${types.join("")}</mime-info>\n`;
};

/** It replaces only a link that this command could have made. */
function linkCommand(command: string, remove: boolean): void {
  const link = join(homedir(), ".local/bin/kenaz");
  const present = lstatSync(link, { throwIfNoEntry: false });
  if (present && !(present.isSymbolicLink() && /^\/.*\/dist\/kenaz$/s.test(readlinkSync(link)))) {
    return warn(`${link} was not made by this command, and is left as it is.`);
  }
  rmSync(link, { force: true });
  if (remove) return;
  makeFolder(dirname(link));
  symlinkSync(command, link);
  if (!process.env.PATH?.split(delimiter).includes(dirname(link))) warn(`${dirname(link)} is not on your PATH.`);
}

export function addToDesktop({ remove = false }: { readonly remove?: boolean }): void {
  if (process.platform !== "linux") throw new RunError("input", "This command is for Linux desktops.");
  const dist = distFolder();
  const chosen = process.env.XDG_DATA_HOME ?? "";
  const data = isAbsolute(chosen) ? chosen : join(homedir(), ".local/share");
  const files = {
    [`applications/${id}.desktop`]: desktopEntry(join(dist, "kenaz")),
    [`mime/packages/${id}.xml`]: mimeTypes(),
    [`icons/hicolor/scalable/apps/${id}.svg`]: readFileSync(join(dist, "desktop/icon.svg")),
  };
  for (const [name, content] of Object.entries(files)) {
    makeFolder(dirname(join(data, name)));
    if (remove) rmSync(join(data, name), { force: true });
    else writeFileSync(join(data, name), content);
  }
  for (const [tool, folder] of Object.entries({
    "update-mime-database": "mime",
    "update-desktop-database": "applications",
  })) {
    if (spawnSync(tool, [join(data, folder)]).status !== 0)
      warn(`${tool} could not be run, so file managers may not see the change.`);
  }
  linkCommand(join(dist, "kenaz"), remove);
  console.error(
    remove
      ? "Kenaz is off the desktop. Your runs are kept."
      : "Kenaz is in the desktop's menu, and opens .fut and .kenaz files.",
  );
}
