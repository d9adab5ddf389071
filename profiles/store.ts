/** Stored runs. `docs/store.md` describes the schema. */
import { deflateSync, inflateSync } from "node:zlib";
import type { Database, Statement } from "better-sqlite3";
import type { ProgramMap } from "../compiler/program-map.ts";
import type { Code } from "./code/dumps.ts";
import { defaultStorePath, openDatabase, storeError } from "./database.ts";
import { RunError } from "./failure.ts";
import { relabel } from "./history/labels.ts";
import { conditionsOf, type RunFilter } from "./history/search.ts";
import { hashOf, partsOf, recordingOf, runOf, valueOf, type Part } from "./parts.ts";
import type { Run, RunSummary } from "./run.ts";
import { labelsOf, selectSummary, summaryColumns, summaryOfRow, type SummaryRow } from "./summaries.ts";

/** A run with the contents of everything that it refers to. A further field may be bytes, or anything that JSON holds. */
export interface Recording {
  readonly run: Omit<Run, "id" | "sources" | "code">;
  readonly sources: readonly { readonly path: string; readonly text: string }[];
  readonly code: readonly Code[];
  readonly map: ProgramMap;
  /** As `EventPacker` writes them. */
  readonly events: Uint8Array;
  /** After the last pass. Another build of the compiler could not print it again. */
  readonly ir?: string;
}

interface PackedPart extends Part {
  readonly hash: string;
  /** Compressed before the store is locked, unless the store had it then. */
  readonly compressed: Buffer | undefined;
}

const runColumns = [...Object.values(summaryColumns), "source_hash", "tuning"];
const runValues = runColumns.map(() => "?").join();

const compress = (content: Uint8Array) => deflateSync(content, { level: 1 });

/** Throws a `RunError` if the file is not a store that this release can use, and leaves it as it is. */
export const openStore = (path = defaultStorePath()): Store => new Store(path);

/** Any number of threads and processes may have the same store open. */
export class Store {
  readonly path: string;
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();

  constructor(path: string) {
    this.path = path;
    this.#database = openDatabase(path);
  }

  /** Stores the whole run or nothing, and gives its id. */
  add(recording: Recording): number {
    const parts = this.#pack(recording);
    return this.atomically(() => {
      const insert = `INSERT INTO runs (${runColumns.join()}) VALUES (${runValues}) RETURNING id`;
      const [{ id }] = this.query<{ id: number }>(insert, ...valuesOf(recording));
      this.#writeParts(id, recording, parts);
      relabel(this, id, labelsOf(recording.run));
      return id;
    });
  }

  /** Adds to a stored run, or replaces some of it. */
  amend(id: number, change: Partial<Omit<Recording, "run">> & { readonly run?: Partial<Recording["run"]> }): void {
    this.atomically(() => {
      const stored = this.recording(id);
      if (!stored) throw storeError(this.path, `it has no run ${id}`);
      const recording = { ...stored, ...change, run: { ...stored.run, ...change.run } };
      this.execute(`UPDATE runs SET (${runColumns.join()}) = (${runValues}) WHERE id = ?`, ...valuesOf(recording), id);
      for (const table of ["parts", "kernels"]) this.execute(`DELETE FROM ${table} WHERE run = ?`, id);
      this.#writeParts(id, recording, this.#pack(recording));
    });
  }

  /** Newest first. */
  list(filter: RunFilter = {}): RunSummary[] {
    const { condition, values } = conditionsOf(filter);
    const query = `${selectSummary} FROM runs AS run WHERE ${condition} ORDER BY id DESC LIMIT ?`;
    return this.query<SummaryRow>(query, ...values, filter.limit ?? -1).map(summaryOfRow);
  }

  /** Nothing if the run was deleted. */
  get(id: number): Run | undefined {
    return this.#consistently(() => {
      const summary = this.list({ id }).at(0);
      return summary && { id, ...runOf((name) => this.#part(id, name)), ...labelsOf(summary) };
    });
  }

  /**
   * The run to compare with: a finished one of the same file and entry point. The same input counts most, then being
   * pinned, the same device, the same compiler, and being the latest before this one.
   */
  previous(id: number): RunSummary | undefined {
    const query = `WITH best AS (
        SELECT run.id FROM runs AS later JOIN runs AS run USING (path, entry)
        WHERE later.id = ? AND (run.id < later.id OR run.is_pinned AND run.id > later.id)
          AND run.status = 'finished' AND run.deleted_at IS NULL
        ORDER BY run.input_hash = later.input_hash DESC, run.is_pinned DESC,
          run.backend = later.backend AND run.device = later.device DESC, run.toolchain = later.toolchain DESC, run.id DESC
        LIMIT 1)
      ${selectSummary} FROM best JOIN runs AS run USING (id)`;
    return this.query<SummaryRow>(query, id).map(summaryOfRow).at(0);
  }

  /** One field of a recording, without reading the rest. */
  part<Name extends Exclude<keyof Recording, "run" | "sources" | "code">>(id: number, name: Name): Recording[Name] {
    return this.#part(id, name) as Recording[Name];
  }

  map(id: number): ProgramMap {
    return this.part(id, "map");
  }

  events(id: number): Uint8Array {
    return this.part(id, "events");
  }

  text(hash: string): string {
    return this.bytes(hash).toString();
  }

  bytes(hash: string): Buffer {
    const row = this.query<{ content: Buffer }>("SELECT content FROM blobs WHERE hash = ?", hash).at(0);
    if (!row) throw storeError(this.path, `it has no blob ${hash}`);
    return this.#guard(() => inflateSync(row.content));
  }

  /** What `add` was given, with the labels that the run has now. */
  recording(id: number): Recording | undefined {
    return this.#consistently(() => {
      const summary = this.list({ id }).at(0);
      const names = this.query<{ name: string }>("SELECT name FROM parts WHERE run = ?", id).map(({ name }) => name);
      return summary && recordingOf(names, (name) => this.#part(id, name), labelsOf(summary));
    });
  }

  /** Users' text goes in `values`, and never in `sql`. */
  query<Row>(sql: string, ...values: readonly unknown[]): Row[] {
    return this.#guard(() => this.#statement(sql).all(...values) as Row[]);
  }

  /** Gives the number of rows changed. */
  execute(sql: string, ...values: readonly unknown[]): number {
    return this.#guard(() => this.#statement(sql).run(...values).changes);
  }

  /** Does all of the work's writes or none, while other writers wait. Calls may nest. */
  atomically<T>(work: () => T): T {
    return this.#guard(() => this.#database.transaction(work).immediate());
  }

  close(): void {
    this.#database.close();
  }

  #consistently<T>(read: () => T): T {
    return this.#guard(this.#database.transaction(read));
  }

  #has(hash: string): boolean {
    return this.query("SELECT 1 FROM blobs WHERE hash = ?", hash).length > 0;
  }

  #pack(recording: Recording): PackedPart[] {
    return partsOf(recording).map((part) => {
      const hash = hashOf(part.content);
      return { ...part, hash, compressed: this.#has(hash) ? undefined : compress(part.content) };
    });
  }

  #writeParts(id: number, { run }: Recording, parts: readonly PackedPart[]): void {
    for (const { name, isJson, hash, content, compressed } of parts) {
      if (!this.#has(hash)) this.execute("INSERT INTO blobs VALUES (?, ?)", hash, compressed ?? compress(content));
      this.execute("INSERT INTO parts VALUES (?, ?, ?, ?)", id, name, Number(isJson), hash);
    }
    for (const [rank, kernel] of run.kernels.entries()) {
      const { name, identity, kind, launches, totalUs, medianUs, blocks, threads, sources } = kernel;
      const { file, line } = sources.at(0) ?? {};
      const values = [id, rank + 1, name, identity, kind, launches, totalUs, medianUs, blocks, threads, file, line];
      this.execute(`INSERT INTO kernels VALUES (${values.map(() => "?").join()})`, ...values);
    }
  }

  #part(id: number, name: string): unknown {
    const query = "SELECT is_json AS isJson, hash FROM parts WHERE run = ? AND name = ?";
    const row = this.query<{ isJson: number; hash: string }>(query, id, name).at(0);
    return row && valueOf({ isJson: row.isJson === 1, content: this.bytes(row.hash) });
  }

  #statement(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #guard<T>(access: () => T): T {
    try {
      return access();
    } catch (error) {
      throw error instanceof RunError ? error : storeError(this.path, (error as Error).message);
    }
  }
}

/** In the order of `runColumns`. */
function valuesOf({ run, sources, code }: Recording): unknown[] {
  const summary = Object.keys(summaryColumns).map((field) => run[field as keyof typeof summaryColumns]);
  const edited = run.editedKernels ? code.map(({ content }) => hashOf(content)) : [];
  const texts = [...sources.map(({ text }) => text), ...edited];
  return [...summary, hashOf(JSON.stringify(texts)), JSON.stringify(run.tuning)];
}
