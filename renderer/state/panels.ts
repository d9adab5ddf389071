/** The views below the editor. */
import type { Panel } from "../../electron/bridge.ts";
import { isWritten } from "../../profiles/language-text.ts";

const panels: readonly Panel[] = [
  "launch",
  "kernels",
  "advice",
  "timeline",
  "memory",
  "compare",
  "matrix",
  "history",
  "tune",
  "check",
  "compiler",
  "values",
  "debug",
  "tests",
  "output",
  "problems",
];
const futharksOwn: readonly Panel[] = ["tune", "compiler", "debug", "tests"];

export const panelsFor = (path = ""): Panel[] =>
  panels.filter((panel) => (isWritten(path) ? !futharksOwn.includes(panel) : panel !== "launch"));
