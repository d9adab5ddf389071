/** The examples. Users open copies in their own data folder, so that saving never touches the installed ones. */
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { app } from "electron";
import { isProgram } from "../profiles/language-text.ts";
import type { Example } from "./editing/shapes.ts";

const installed = join(__dirname, "../examples");

export const firstExample = "kmeans.fut";

export const exampleNames = (): string[] =>
  readdirSync(installed, { recursive: true, encoding: "utf8" }).filter(isProgram);

/** The path of the user's copy. Copies that exist are left as they are. */
export function exampleCopy(name: string): string {
  const copies = join(app.getPath("userData"), "examples");
  cpSync(installed, copies, { recursive: true, force: false });
  return join(copies, name);
}

const excerptLines = 4;

/** An example's first comment says what it is. */
export const gallery = (): Example[] =>
  exampleNames().map((name) => {
    const text = readFileSync(join(installed, name), "utf8");
    const summary = /^(?:--|\/\/) (.*?)(?:\.\s|\n-- ==)/s.exec(text)?.[1].replace(/\n(--|\/\/)/g, "") ?? "";
    const lines = text.slice(text.search(/^(?:def|entry|__kernel|__global__|void)\b/m)).split("\n");
    return { name, summary, code: lines.slice(0, excerptLines).join("\n") };
  });
