/** Stored runs. `docs/store.md` describes the schema. */
import type { ProgramMap } from "../compiler/program-map.ts";
import type { Code } from "./code/dumps.ts";
import { Connection } from "./database/connection.ts";
import { storeError } from "./database/faults.ts";
import { defaultStorePath } from "./database/open.ts";
import { compress, partNames, readBlob, readPart, writeSummary } from "./database/rows.ts";
import { relabel } from "./history/labels.ts";
import { conditionsOf, type RunFilter } from "./history/search.ts";
import { hashOf, partsOf, recordingOf, runOf, type Part } from "./parts.ts";
import type { Run, RunSummary } from "./run.ts";
import { labelsOf, selectSummary, summaryOfRow, type SummaryRow } from "./summaries.ts";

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

const warn = (news: string) => console.error(`warning: ${news}`);

/** Throws a `RunError` if the file is not a store that this release can use, and leaves it as it is. */
export const openStore = (path = defaultStorePath(), onRecovery = warn): Store => new Store(path, onRecovery);

/** Any number of threads and processes may have the same store open. */
export class Store extends Connection {
  /** Stores the whole run or nothing, and gives its id. */
  add(recording: Recording): number {
    const parts = this.#pack(recording);
    return this.atomically(() => {
      const id = writeSummary(this, recording);
      this.#writeParts(id, parts);
      relabel(this, id, labelsOf(recording.run));
      return id;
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
    return this.consistently(() => {
      const summary = this.list({ id }).at(0);
      return summary && { id, ...runOf((name) => readPart(this, id, name)), ...labelsOf(summary) };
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
    return this.consistently(() => readPart(this, id, name)) as Recording[Name];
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
    const content = this.consistently(() => readBlob(this, hash));
    if (!content) throw storeError(this.path, `it has no blob ${hash}`);
    return content;
  }

  /** What `add` was given, with the labels that the run has now. */
  recording(id: number): Recording | undefined {
    return this.consistently(() => {
      const summary = this.list({ id }).at(0);
      return summary && recordingOf(partNames(this, id), (name) => readPart(this, id, name), labelsOf(summary));
    });
  }

  /** A blob that is to be shared is read, so that a new run never comes to depend on a damaged one. */
  #pack(recording: Recording): PackedPart[] {
    return partsOf(recording).map((part) => {
      const hash = hashOf(part.content);
      const isStored = this.consistently(() => readBlob(this, hash)) !== undefined;
      return { ...part, hash, compressed: isStored ? undefined : compress(part.content) };
    });
  }

  #writeParts(id: number, parts: readonly PackedPart[]): void {
    for (const { name, isJson, hash, content, compressed } of parts) {
      const isStored = this.query("SELECT 1 FROM blobs WHERE hash = ?", hash).length > 0;
      if (!isStored) this.execute("INSERT INTO blobs VALUES (?, ?)", hash, compressed ?? compress(content));
      this.execute("INSERT INTO parts VALUES (?, ?, ?, ?)", id, name, Number(isJson), hash);
    }
  }
}
