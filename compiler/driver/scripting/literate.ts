/** From a literate program to Markdown and a folder of images. */
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import { BuildError } from "../../build-error.ts";
import { type Block, type Directive, literateBlocks, parseDirective } from "../../script/literate.ts";
import type { Server } from "../server.ts";
import { builtinsIn } from "./builtins.ts";
import { carryOut, fenced, type Places } from "./directives.ts";
import { Evaluator } from "./evaluator.ts";
import { type SessionOptions, withServerFor } from "./session.ts";

export interface LiterateOptions extends SessionOptions {
  readonly output: string;
  readonly onDirective?: (block: Block) => void;
  /** Throwing leaves the earlier output as it was. Otherwise the document shows the message. */
  readonly onFailure: (block: Block, message: string) => void;
}

/** The message of an error that is the user's to mend. */
function messageOf(error: unknown): string {
  const isExpected = error instanceof BuildError || error instanceof SyntaxError;
  if (isExpected || (error instanceof Error && "errno" in error)) return error.message;
  throw error;
}

function directiveOrProblem({ text }: Block): Directive | string {
  try {
    return parseDirective(text);
  } catch (error) {
    return messageOf(error);
  }
}

export async function writeLiterate(path: string, options: LiterateOptions): Promise<void> {
  const { output, onDirective, onFailure } = options;
  if (resolve(output) === resolve(path)) throw new BuildError(`Cannot write ${output}: it is the program itself.`);
  const blocks = literateBlocks(readFileSync(path, "utf8"));
  const directives = new Map(
    blocks.filter(({ kind }) => kind === "directive").map((at) => [at, directiveOrProblem(at)]),
  );
  const scripts = [...directives.values()].flatMap((each) => (typeof each === "string" ? [] : each.script));
  const mediaFolder = resolve(dirname(output), `${parse(output).name}-img`);
  const staging = mkdtempSync(`${mediaFolder}.`);
  const places: Places = { folder: dirname(path), media: join(staging, "new"), link: basename(mediaFolder) };

  async function resultOf(block: Block, directive: Directive | string, start: () => Promise<Server>): Promise<string> {
    onDirective?.(block);
    const evaluator = new Evaluator(await start(), builtinsIn(places.folder).forReading);
    try {
      if (typeof directive === "string") throw new SyntaxError(directive);
      return await carryOut(evaluator, directive, block.text, places);
    } catch (error) {
      onFailure(block, messageOf(error));
      return `**FAILED**\n${fenced(messageOf(error))}`;
    } finally {
      await evaluator.freeAllBut();
    }
  }

  async function markdown(start: () => Promise<Server>): Promise<string> {
    const parts: string[] = [];
    for (const block of blocks) {
      const directive = directives.get(block);
      const echo = typeof directive === "string" ? block.text.trim() : directive?.echo;
      if (echo !== undefined) parts.push(fenced(`> ${echo.trim()}`));
      if (directive) parts.push(await resultOf(block, directive, start));
      else parts.push(block.kind === "code" ? fenced(block.text, "futhark") : block.text);
    }
    return `${parts.join("\n\n")}\n`;
  }

  try {
    writeFileSync(output, await withServerFor(path, scripts, options, markdown));
    rmSync(mediaFolder, { recursive: true, force: true });
    if (existsSync(places.media)) renameSync(places.media, mediaFolder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
