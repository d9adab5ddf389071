/** Carries out the directives of a literate program. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { BuildError } from "../../build-error.ts";
import type { Directive } from "../../script/literate.ts";
import type { DataValue } from "../../testing/values.ts";
import { isTuple } from "../../types/types.ts";
import { makeFolder } from "../folders.ts";
import { dataOf, Evaluator, mismatch, type ScriptValue } from "./evaluator.ts";
import { saveFilm, saveImage } from "./images.ts";
import { saveGnuplot, saveLinePlot, type Tables } from "./plots.ts";
import { showValue } from "./show.ts";
import { saveSound } from "./sounds.ts";

export interface Places {
  /** The program's. */
  readonly folder: string;
  /** Where files are written now, and what the document will call that folder. */
  readonly media: string;
  readonly link: string;
}

/** The fence is longer than any in the text. */
export function fenced(body: string, language = ""): string {
  const fence = "`".repeat((body.match(/`{3,}/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
  return `${fence}${language}\n${body}\n${fence}`;
}

async function* framesOf(evaluator: Evaluator, value: ScriptValue): AsyncGenerator<DataValue> {
  const parts = await evaluator.tuple(value);
  if (!parts) {
    const film = await evaluator.data(value);
    if (film.shape.length !== 3) throw mismatch("an array of images", value);
    for (let at = 0; at < film.shape[0]; at++) yield evaluator.data(await evaluator.index(dataOf(film), [at]));
    return;
  }
  if (parts.length !== 3) throw mismatch("a step, a state and a count of frames", value);
  const stepping = new Evaluator(evaluator.server, {});
  let state = parts[1];
  try {
    for (let left = await evaluator.integer(parts[2]); left > 0; left--) {
      const result = await stepping.apply(parts[0], [state]);
      const pair = await stepping.tuple(result);
      if (pair?.length !== 2 || pair[1].kind !== "variable") throw mismatch("an image and a state", result);
      yield stepping.data(pair[0]);
      await stepping.freeAllBut(pair[1].name);
      state = await stepping.adopt(pair[1].name);
    }
  } finally {
    await stepping.freeAllBut();
  }
}

/** A lone tuple is a table without a name. */
async function tablesOf(evaluator: Evaluator, value: ScriptValue, width?: number): Promise<Tables> {
  const fields = await evaluator.fields(value);
  const tables = new Map<string, DataValue[]>();
  for (const [name, table] of fields && !(width && isTuple({ fields })) ? fields : [["", value] as const]) {
    const columns = (await evaluator.tuple(table)) ?? [table];
    if (columns.length !== (width ?? columns.length) || !(name || width))
      throw mismatch(width ? "a pair of vectors" : "a record of tuples of vectors", table);
    tables.set(name, await Promise.all(columns.map((column) => evaluator.data(column))));
  }
  return tables;
}

/** Gives Markdown. */
export async function carryOut(evaluator: Evaluator, directive: Directive, source: string, places: Places) {
  const { kind, script, parameters, rest } = directive;
  function parameter(name: string, otherwise: string, form: RegExp, description: string): string {
    const value = parameters.get(name) ?? otherwise;
    if (!form.test(value)) throw new BuildError(`The parameter ${name} must be ${description}, and not "${value}".`);
    return value;
  }
  const count = (name: string, otherwise: number) =>
    Number(parameter(name, `${otherwise}`, /^[1-9]\d{0,8}$/, "a positive whole number"));

  async function embed(ending: string, save: (path: string) => Promise<void>): Promise<string> {
    const invented = `${createHash("md5").update(source).digest("hex")}-${ending}`;
    const name = parameter(
      "file",
      invented,
      /^[^\s/.][^\s/]*\.\w+$/,
      "a name with an extension, and no folder or space",
    );
    makeFolder(places.media);
    await save(join(places.media, name));
    const link = [places.link, name].map((part) => encodeURIComponent(part).replace(/[()]/g, "\\$&")).join("/");
    return `![](${link})`;
  }

  const value = await evaluator.evaluate(script);
  switch (kind) {
    case "value":
      return fenced((await text(showValue(evaluator, value))).replaceAll("], [", "],\n["));
    case "img":
      return embed("img.png", async (path) => saveImage(await evaluator.data(value), path));
    case "video": {
      const format = parameter("format", "webm", /^(webm|gif)$/, "webm or gif");
      const options = {
        fps: count("fps", 60),
        repeats: parameter("repeat", "true", /^(true|false)$/, "true or false") === "true",
      };
      const link = await embed(`video.${format}`, (path) => saveFilm(framesOf(evaluator, value), path, options));
      return link + (parameters.get("repeat") === "true" && !link.endsWith(".gif)") ? '{loop="true"}' : "");
    }
    case "audio": {
      const [codec, frequency] = [parameter("codec", "wav", /^\w+$/, "a word"), count("sampling_frequency", 44100)];
      return embed(`audio.${codec}`, async (path) => saveSound(await evaluator.data(value), path, frequency));
    }
    case "plot2d": {
      const size = parameter("size", "(768,1024)", /^\(\s*\d+\s*,\s*\d+\s*\)$/, "(HEIGHT,WIDTH)").match(/\d+/g)!;
      return embed("plot.png", async (path) =>
        saveLinePlot(await tablesOf(evaluator, value, 2), size.map(Number), path),
      );
    }
    case "gnuplot":
      return embed("plot.png", async (path) =>
        saveGnuplot(await tablesOf(evaluator, value), rest, path, places.folder),
      );
  }
}
