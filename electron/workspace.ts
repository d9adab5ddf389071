/** The open files and their unsaved text. It lives here, not in the window, so that it outlasts either crashing. */
import { accessSync, constants, existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { basename } from "node:path";
import { getSystemErrorMap } from "node:util";
import * as z from "zod/mini";
import { mostSourceBytes } from "../compiler/driver/read-file.ts";
import { replaceFile } from "../compiler/driver/replace-file.ts";
import type { DiskChange, OpenFile } from "./editing/shapes.ts";
import { messageOf } from "./reply.ts";
import { readState, writeState } from "./state-file.ts";

interface Draft {
  /** The file as last read or written, with its own line endings and byte order mark. */
  stored: string;
  text: string;
}

const sessionSchema = z.object({
  active: z.optional(z.string()),
  files: z.array(
    z.object({ path: z.string(), unsaved: z.optional(z.object({ stored: z.string(), text: z.string() })) }),
  ),
});

/** Each change is backed up at once, unless that would take more than this share of the time, as with a huge file. */
const backUpShare = 0.2;
const retryMs = 2000;

const normalised = (stored: string) => stored.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

/** Gives `text` the byte order mark and the first line ending of `stored`. */
const styledLike = (stored: string, text: string) =>
  (stored.startsWith("\uFEFF") ? "\uFEFF" : "") + text.replaceAll("\n", /\r\n?|\n/.exec(stored)?.[0] ?? "\n");

const isUnsaved = ({ stored, text }: Draft) => text !== normalised(stored);

export function readText(path: string): string {
  if (statSync(path).size > mostSourceBytes) throw new Error(`it is larger than ${mostSourceBytes / 2 ** 20} MiB.`);
  const bytes = readFileSync(path);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 text.");
  }
}

function textIfReadable(path: string): string | undefined {
  try {
    return readText(path);
  } catch {
    return undefined;
  }
}

/** Without the name of the system call, or of a temporary file. */
function causeOf(error: unknown): string {
  const reason = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
  return reason ? `${reason}.` : messageOf(error);
}

const failure = (verb: string, path: string, cause: unknown) =>
  new Error(`Cannot ${verb} ${basename(path)}: ${causeOf(cause)}`, { cause });

export class Workspace {
  /** Whether the app has never been used. */
  readonly isNew: boolean;
  /** Told when unsaved text can no longer be backed up. */
  onBackUpFailure: (message: string) => void = () => {};
  readonly #sessionPath: string;
  readonly #drafts = new Map<string, Draft>();
  #active: string | undefined;
  #backUpTimer: NodeJS.Timeout | undefined;
  #restsUntil = 0;
  #isAtRisk = false;

  constructor(sessionPath: string) {
    this.#sessionPath = sessionPath;
    const session = readState(sessionPath, sessionSchema);
    for (const { path, unsaved } of session?.files ?? []) {
      const stored = unsaved?.stored ?? textIfReadable(path);
      if (stored !== undefined) this.#drafts.set(path, unsaved ?? { stored, text: normalised(stored) });
    }
    this.#active = session?.active;
    this.isNew = session === undefined;
  }

  get files(): OpenFile[] {
    return [...this.#drafts.keys()].map((path) => this.#file(path));
  }

  get active(): string | undefined {
    return this.#active !== undefined && this.#drafts.has(this.#active) ? this.#active : this.files[0]?.path;
  }

  /** The text of every open file, by path. */
  get texts(): Record<string, string> {
    return Object.fromEntries([...this.#drafts].map(([path, { text }]) => [path, text]));
  }

  /** Gives `undefined` if there is no such file. */
  open(path: string): OpenFile | undefined {
    if (!this.#drafts.has(path)) {
      if (!existsSync(path)) return undefined;
      try {
        const stored = readText(path);
        this.#drafts.set(path, { stored, text: normalised(stored) });
      } catch (error) {
        throw failure("open", path, error);
      }
      this.#changed();
    }
    return this.#file(path);
  }

  activate(path: string): void {
    this.#active = path;
    this.#changed();
  }

  edit(path: string, text: string): void {
    this.#draft(path).text = text;
    this.#changed();
  }

  isUnsaved(path: string): boolean {
    const draft = this.#drafts.get(path);
    return draft !== undefined && isUnsaved(draft);
  }

  /** Whether saving would overwrite what another program wrote. */
  isChangedOnDisk(path: string): boolean {
    return existsSync(path) && textIfReadable(path) !== this.#draft(path).stored;
  }

  /** Under another name, the old file is closed and left on disk as it was. */
  save(path: string, target = path): OpenFile {
    const draft = this.#draft(path);
    const saved = this.#write(target, isUnsaved(draft) ? styledLike(draft.stored, draft.text) : draft.stored);
    if (target !== path) this.close(path);
    return saved;
  }

  create(path: string, text: string): OpenFile {
    return this.#write(path, text);
  }

  close(path: string): void {
    this.#drafts.delete(path);
    this.#changed();
  }

  /** Unsaved text moves with the file. */
  move(path: string, target: string): void {
    try {
      renameSync(path, target);
    } catch (error) {
      throw failure("move", path, error);
    }
    const draft = this.#drafts.get(path);
    this.close(target);
    this.close(path);
    if (draft) this.#drafts.set(target, draft);
  }

  diskChanges(): DiskChange[] {
    return [...this.#drafts].flatMap(([path, draft]) => {
      const stored = textIfReadable(path);
      return stored === draft.stored ? [] : { path, text: stored === undefined ? undefined : normalised(stored) };
    });
  }

  /** If the file has changed again since the user saw this text, saving will still ask. */
  acknowledge(path: string, text: string): void {
    const [draft, stored] = [this.#drafts.get(path), textIfReadable(path)];
    if (!draft || stored === undefined || normalised(stored) !== text) return;
    draft.stored = stored;
    this.#changed();
  }

  /** Writes the list of open files and their unsaved text, for the next start. */
  backUp(): void {
    clearTimeout(this.#backUpTimer);
    this.#backUpTimer = undefined;
    const files = [...this.#drafts].map(([path, draft]) => (isUnsaved(draft) ? { path, unsaved: draft } : { path }));
    writeState(this.#sessionPath, { active: this.#active, files } satisfies z.infer<typeof sessionSchema>);
  }

  backUpIfPossible(): void {
    const started = performance.now();
    try {
      this.backUp();
      this.#isAtRisk = false;
      this.#restsUntil = started + (performance.now() - started) / backUpShare;
    } catch (error) {
      const message = `Unsaved changes cannot be backed up, so a crash would lose them: ${causeOf(error)}`;
      const isAtRisk = [...this.#drafts.values()].some(isUnsaved);
      if (isAtRisk && !this.#isAtRisk) this.onBackUpFailure(message);
      this.#isAtRisk = isAtRisk;
      this.#restsUntil = started + retryMs;
      this.#changed();
    }
  }

  #changed(): void {
    const delayMs = Math.max(0, this.#restsUntil - performance.now());
    this.#backUpTimer ??= setTimeout(() => this.backUpIfPossible(), delayMs).unref();
  }

  #write(path: string, stored: string): OpenFile {
    try {
      // Renaming over a file needs no right to write to it, so a read-only one has to be noticed first.
      if (existsSync(path)) accessSync(path, constants.W_OK);
      replaceFile(path, stored);
    } catch (error) {
      throw failure("save", path, error);
    }
    this.#drafts.set(path, { stored, text: normalised(stored) });
    this.#changed();
    return this.#file(path);
  }

  #draft(path: string): Draft {
    const draft = this.#drafts.get(path);
    if (!draft) throw new Error(`${basename(path)} is not open.`);
    return draft;
  }

  #file(path: string): OpenFile {
    const { stored, text } = this.#draft(path);
    return { path, text, saved: normalised(stored) };
  }
}
