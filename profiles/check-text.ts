/** The words that the app and the terminal share for what a check finds. */
import { formatBytes } from "./format.ts";
import type { AccessPattern, Place } from "./checks/report.ts";

const lastPart = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export const describePlace = ({ source, file, line }: Place): string =>
  source
    ? `${lastPart(source.file)}:${source.line}:${source.column}`
    : !line
      ? ""
      : file
        ? `${lastPart(file)}:${line}`
        : `line ${line}`;

export const describeShape = ({ shape, strideBytes }: AccessPattern): string =>
  strideBytes ? `strided by ${formatBytes(Math.abs(strideBytes))}` : shape;

/** A warp that reads one address needs one sector, however little of it it uses. */
export const isWasteful = ({ shape, efficiency }: AccessPattern): boolean =>
  (shape === "strided" || shape === "scattered") && efficiency < 0.5;
