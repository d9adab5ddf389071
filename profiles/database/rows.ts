/** A recording in the store's tables. */
import { deflateSync, inflateSync } from "node:zlib";
import { hashOf, valueOf } from "../parts.ts";
import type { Recording } from "../store.ts";
import { summaryColumns } from "../summaries.ts";
import { Damage } from "./faults.ts";

/** Users' text goes in `values`, and never in `sql`. */
export interface Sql {
  query<Row>(sql: string, ...values: readonly unknown[]): Row[];
  /** Gives the number of rows changed. */
  execute(sql: string, ...values: readonly unknown[]): number;
}

const runColumns = [...Object.values(summaryColumns), "source_hash", "tuning"];
const marksFor = (values: readonly unknown[]) => values.map(() => "?").join();

/** Writes what the tables repeat of the parts, and leaves labels as they are. Without an id it takes the next. */
export function writeSummary(sql: Sql, { run, sources, code }: Recording, wanted?: number): number {
  const summary = Object.keys(summaryColumns).map((field) => run[field as keyof typeof summaryColumns]);
  const edited = run.editedKernels ? code.map(({ content }) => hashOf(content)) : [];
  const sourceHash = hashOf(JSON.stringify([...sources.map(({ text }) => text), ...edited]));
  const upsert = `INSERT INTO runs (id, ${runColumns.join()}) VALUES (?, ${marksFor(runColumns)})
    ON CONFLICT DO UPDATE SET ${runColumns.map((name) => `${name} = excluded.${name}`).join()} RETURNING id`;
  const [{ id }] = sql.query<{ id: number }>(upsert, wanted, ...summary, sourceHash, JSON.stringify(run.tuning));

  sql.execute("DELETE FROM kernels WHERE run = ?", id);
  for (const [rank, kernel] of run.kernels.entries()) {
    const { name, identity, kind, launches, totalUs, medianUs, blocks, threads, sources } = kernel;
    const { file, line } = sources.at(0) ?? {};
    const values = [id, rank + 1, name, identity, kind, launches, totalUs, medianUs, blocks, threads, file, line];
    sql.execute(`INSERT INTO kernels VALUES (${marksFor(values)})`, ...values);
  }
  return id;
}

export const compress = (content: Uint8Array): Buffer => deflateSync(content, { level: 1 });

/** SQLite has no checksums, but zlib does. */
export function readBlob(sql: Sql, hash: string): Buffer | undefined {
  const row = sql.query<{ content: Buffer }>("SELECT content FROM blobs WHERE hash = ?", hash).at(0);
  try {
    return row && inflateSync(row.content);
  } catch (cause) {
    throw new Damage("a blob is damaged", { cause });
  }
}

export const partNames = (sql: Sql, id: number): string[] =>
  sql.query<{ name: string }>("SELECT name FROM parts WHERE run = ?", id).map(({ name }) => name);

export function readPart(sql: Sql, id: number, name: string): unknown {
  const query = "SELECT is_json AS isJson, hash FROM parts WHERE run = ? AND name = ?";
  const row = sql.query<{ isJson: number; hash: string }>(query, id, name).at(0);
  if (!row) return undefined;
  const content = readBlob(sql, row.hash);
  if (!content) throw new Damage("a blob is missing");
  return valueOf({ isJson: row.isJson === 1, content });
}
