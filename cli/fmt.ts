/** `kenaz fmt`. */
import { isUtf8 } from "node:buffer";
import { accessSync, constants } from "node:fs";
import { buffer } from "node:stream/consumers";
import { styleText } from "node:util";
import { sourceBytes } from "../compiler/driver/read-file.ts";
import { format } from "../compiler/format/format.ts";
import { keywords, tokenize } from "../compiler/syntax/lexer.ts";
import { literalKinds } from "../compiler/syntax/literals.ts";
import { RunError } from "../profiles/failure.ts";
import { reportError } from "./report.ts";

export interface FormatOptions {
  readonly check?: true;
}

/** A file that fails does not stop the others. */
export async function fmt(paths: readonly string[], { check }: FormatOptions): Promise<void> {
  if (paths.length === 0) {
    const { text } = formatted("<stdin>", await buffer(process.stdin), check);
    if (!check) process.stdout.write(process.stdout.isTTY ? highlighted(text) : text);
  }
  for (const path of paths) {
    try {
      const { text, isChanged } = formatted(path, sourceBytes(path), check);
      if (!isChanged) continue;
      // Replacing a file needs no right to write to it.
      accessSync(path, constants.W_OK);
      (await import("../compiler/driver/replace-file.ts")).replaceFile(path, text);
    } catch (error) {
      reportError(error);
    }
  }
}

function formatted(path: string, bytes: Buffer, check: boolean | undefined) {
  if (!isUtf8(bytes)) throw new RunError("input", `Cannot format ${path}: it is not UTF-8 text.`);
  const original = bytes.toString();
  const text = format(path, original);
  if (check && text !== original) throw new RunError("input", `${path} is not formatted.`);
  return { text, isChanged: text !== original };
}

function highlighted(text: string): string {
  let from = 0;
  const pieces = tokenize(text, { comments: true }).map(({ kind, text: word, start, end }) => {
    const gap = text.slice(from, start);
    from = end;
    if (kind === "comment") return gap + styleText("gray", word);
    if (kind === "string" || literalKinds.has(kind)) return gap + styleText("yellow", word);
    return gap + (keywords.some((keyword) => keyword === kind) ? styleText("magenta", word) : word);
  });
  return pieces.join("");
}
