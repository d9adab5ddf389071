/** Stored runs. `docs/runs.md` describes the schema. */
import { createHash } from "node:crypto";
import { deflateSync, inflateSync } from "node:zlib";
import type { Database } from "better-sqlite3";
import type { ProgramMap } from "../compiler/program-map.ts";
import { hexDump, type Code } from "./code-dumps.ts";
import { defaultStorePath, openDatabase, storeError } from "./database.ts";
import type { CodeDump, Input, Run, RunSummary } from "./run.ts";

/** A run with the contents of everything that it refers to. */
export interface Recording {
  readonly run: Omit<Run, "id" | "sources" | "code">;
  readonly sources: readonly { readonly path: string; readonly text: string }[];
  readonly code: readonly Code[];
  readonly map: ProgramMap;
  /** As `EventPacker` writes them. */
  readonly events: Uint8Array;
}

const summaryColumns = {
  status: "status",
  origin: "origin",
  toolchain: "toolchain",
  startedAt: "started_at",
  path: "path",
  entry: "entry",
  backend: "backend",
  device: "device",
  inputLabel: "input_label",
  inputHash: "input_hash",
  resultHash: "result_hash",
  medianUs: "median_us",
  spread: "spread",
  peakBytes: "peak_bytes",
} as const satisfies Record<Exclude<keyof RunSummary, "id">, string>;

const summaryFields = Object.entries(summaryColumns);
const selectSummary = `SELECT run.id, ${summaryFields.map(([field, column]) => `run.${column} AS ${field}`).join()}`;

/** Each of a run's parts is a blob, named by the column of the same name. */
const parts = ["details", "arguments", "map", "events"] as const;
type Part = (typeof parts)[number];
type Details = Omit<Run, keyof RunSummary | "input" | "remarks">;

const insertRun = `INSERT INTO runs (${[...Object.values(summaryColumns), ...parts].join()})
  VALUES (${[...Object.keys(summaryColumns), ...parts].map((field) => `@${field}`).join()})`;

/** Throws a `RunError` if the file is not a store that this release can use, and leaves it as it is. */
export const openStore = (path = defaultStorePath()): Store => new Store(path);

/** Any number of threads and processes may have the same store open. */
export class Store {
  readonly path: string;
  readonly #database: Database;

  constructor(path: string) {
    this.path = path;
    this.#database = openDatabase(path);
  }

  /** Stores the whole run or nothing, and gives its id. */
  add({ run, sources, code, map, events }: Recording): number {
    const blobs = new Map<string, Uint8Array>();
    const keep = (content: string | Uint8Array): string => {
      const hash = createHash("sha256").update(content).digest("hex");
      if (!this.#row("SELECT 1 FROM blobs WHERE hash = ?", hash)) blobs.set(hash, deflateSync(content, { level: 1 }));
      return hash;
    };
    const { input: _input, remarks: _remarks, ...fields } = run;
    const details = {
      ...Object.fromEntries(Object.entries(fields).filter(([field]) => !(field in summaryColumns))),
      sources: sources.map(({ path, text }) => ({ path, hash: keep(text) })),
      code: code.map(({ content, ...dump }) => ({ ...dump, bytes: content.length, hash: keep(content) })),
    };
    const hashes: Record<Part, string> = {
      details: keep(JSON.stringify(details)),
      arguments: keep(JSON.stringify(run.input)),
      map: keep(JSON.stringify(map)),
      events: keep(events),
    };
    const write = this.#database.transaction(() => {
      const insertBlob = this.#database.prepare("INSERT OR IGNORE INTO blobs (hash, content) VALUES (?, ?)");
      for (const [hash, content] of blobs) insertBlob.run(hash, content);
      return Number(this.#database.prepare(insertRun).run({ ...run, ...hashes }).lastInsertRowid);
    });
    return this.#guard(() => write.immediate());
  }

  /** Newest first. */
  list({ path, limit = -1 }: { readonly path?: string; readonly limit?: number } = {}): RunSummary[] {
    const filter = path === undefined ? "" : "WHERE path = @path";
    const query = `${selectSummary} FROM runs AS run ${filter} ORDER BY id DESC LIMIT @limit`;
    return this.#guard(() => this.#database.prepare<object, RunSummary>(query).all({ path, limit }));
  }

  get(id: number): Run | undefined {
    const summary = this.#row<RunSummary>(`${selectSummary} FROM runs AS run WHERE id = ?`, id);
    if (!summary) return undefined;
    const { remarks } = this.#json<ProgramMap>(id, "map");
    return { ...summary, ...this.#json<Details>(id, "details"), input: this.#json<Input>(id, "arguments"), remarks };
  }

  /** The latest earlier finished run of the same file and entry point, preferring the same input and then the same device. */
  previous(id: number): RunSummary | undefined {
    return this.#row(
      `${selectSummary} FROM runs AS later JOIN runs AS run USING (path, entry)
       WHERE later.id = ? AND run.id < later.id AND run.status = 'finished'
       ORDER BY run.input_hash = later.input_hash DESC,
         run.backend = later.backend AND run.device = later.device DESC, run.id DESC
       LIMIT 1`,
      id,
    );
  }

  map(id: number): ProgramMap {
    return this.#json(id, "map");
  }

  /** As `EventPacker` wrote them. */
  events(id: number): Uint8Array {
    return this.#part(id, "events");
  }

  code({ hash, language }: Pick<CodeDump, "hash" | "language">): string {
    return language === "hex" ? hexDump(this.#blob(hash)) : this.text(hash);
  }

  text(hash: string): string {
    return this.#blob(hash).toString();
  }

  /** What `add` was given. */
  recording(id: number): Recording | undefined {
    const stored = this.get(id);
    if (!stored) return undefined;
    const { id: _, sources, code, ...run } = stored;
    return {
      run,
      sources: sources.map(({ path, hash }) => ({ path, text: this.text(hash) })),
      code: code.map(({ kind, title, language, hash }) => ({ kind, title, language, content: this.#blob(hash) })),
      map: this.#json(id, "map"),
      events: this.#part(id, "events"),
    };
  }

  close(): void {
    this.#database.close();
  }

  #json<T>(id: number, part: Part): T {
    return JSON.parse(this.#part(id, part).toString()) as T;
  }

  #part(id: number, part: Part): Buffer {
    const row = this.#row<{ hash: string }>(`SELECT ${part} AS hash FROM runs WHERE id = ?`, id);
    if (!row) throw storeError(this.path, `it has no run ${id}`);
    return this.#blob(row.hash);
  }

  #blob(hash: string): Buffer {
    const row = this.#row<{ content: Buffer }>("SELECT content FROM blobs WHERE hash = ?", hash);
    if (!row) throw storeError(this.path, `it has no blob ${hash}`);
    return this.#guard(() => inflateSync(row.content));
  }

  #row<Row>(query: string, parameter: string | number): Row | undefined {
    return this.#guard(() => this.#database.prepare<[string | number], Row>(query).get(parameter));
  }

  #guard<T>(access: () => T): T {
    try {
      return access();
    } catch (error) {
      throw storeError(this.path, (error as Error).message);
    }
  }
}
