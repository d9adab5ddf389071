/** How names, places and figures are written in the window. */
import type { Backend } from "../compiler/program-map.ts";

export { formatCount, formatShare, plural } from "../profiles/format.ts";

export const backendNames: Readonly<Record<Backend, string>> = {
  c: "C",
  multicore: "Multicore",
  opencl: "OpenCL",
  cuda: "CUDA",
};

export const fileName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const folderOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

export const pathWithin = (root: string | undefined, path: string): string =>
  root !== undefined && path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;

export const placeName = ({ file, line }: { readonly file: string; readonly line: number }): string =>
  `${fileName(file)}:${line}`;

/** Shortens the paths in a message to what follows the program's folder. */
export function relativeTo(program: string, message: string): string {
  const folder = program.slice(0, -fileName(program).length);
  return folder.length > 1 ? message.replaceAll(folder, "") : message;
}

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dayOfYear = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export function formatMoment(iso: string): string {
  const date = new Date(iso);
  return (date.toDateString() === new Date().toDateString() ? timeOfDay : dayOfYear).format(date);
}
