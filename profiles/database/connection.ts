/** Statements and transactions on the file that has the store's name now, whatever has befallen it since the last. */
import type { Statement } from "better-sqlite3";
import { RunError } from "../failure.ts";
import { isDamage, reasonOf, storeError } from "./faults.ts";
import { identityOf, openDatabase, stateOf, type Opened } from "./open.ts";
import { recover, settle } from "./recovery.ts";
import type { Sql } from "./rows.ts";
import { migrations } from "./schema.ts";
import { versionOf } from "./versions.ts";

/** Every failure is a `RunError`. Work that meets damage is done again, once the store has been recovered. */
export class Connection implements Sql {
  readonly path: string;
  readonly #onRecovery: (news: string) => void;
  readonly #statements = new Map<string, Statement>();
  #opened: Opened | undefined;
  #identity = "";
  #state = "";

  constructor(path: string, onRecovery: (news: string) => void) {
    // better-sqlite3 would crash the process.
    if (Number(process.versions.napi) < 10) throw storeError(path, "it needs Node.js 22.14 or later");
    this.path = path;
    this.#onRecovery = onRecovery;
    this.#guard(() => {});
  }

  /** What another connection that only reads must open. */
  get readerName(): string {
    return this.#guard(({ database }) => database.name);
  }

  query<Row>(sql: string, ...values: readonly unknown[]): Row[] {
    return this.#use(sql, (statement) => statement.all(...values) as Row[]);
  }

  execute(sql: string, ...values: readonly unknown[]): number {
    return this.#use(sql, (statement) => statement.run(...values).changes);
  }

  /** Does all of the work's writes or none, while other writers wait. Calls may nest. */
  atomically<T>(work: () => T): T {
    if (this.#opened?.database.inTransaction) return this.#opened.database.transaction(work)();
    const checked = ({ database }: Opened) => {
      // While this waited for the lock, another process may have replaced the file, or migrated it.
      if (identityOf(this.path) !== this.#identity) throw new Error("another file has taken its place");
      versionOf(database, migrations);
      return work();
    };
    return this.#write((opened) => opened.database.transaction(checked).immediate(opened));
  }

  /** Reads the store as it is at one moment. */
  consistently<T>(read: () => T): T {
    return this.#guard(({ database }) => (database.inTransaction ? read() : database.transaction(read)()));
  }

  /** Gives free pages back to the disk. In WAL mode that takes a checkpoint too. */
  compact(): void {
    this.#write(({ database }) => database.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"));
  }

  close(): void {
    this.#opened?.database.close();
    this.#opened = undefined;
    this.#statements.clear();
  }

  #use<T>(sql: string, use: (statement: Statement) => T): T {
    return this.#guard(({ database }) => {
      const statement = this.#statements.get(sql) ?? database.prepare(sql);
      this.#statements.set(sql, statement);
      return statement.readonly || database.inTransaction ? use(statement) : this.atomically(() => this.#use(sql, use));
    });
  }

  #write<T>(write: (opened: Opened) => T): T {
    // There may be room on the disk by now.
    if (this.#opened?.obstacle) this.close();
    return this.#guard((opened) => {
      if (opened.obstacle) throw opened.obstacle;
      return write(opened);
    });
  }

  #guard<T>(access: (opened: Opened) => T): T {
    if (this.#opened?.database.inTransaction) return access(this.#opened);
    try {
      try {
        return access(this.#current());
      } catch (error) {
        if (isDamage(error)) this.#recover();
        else if (error instanceof RunError || identityOf(this.path) === this.#identity) throw error;
        return access(this.#current());
      }
    } catch (error) {
      if (error instanceof RunError) throw error;
      throw storeError(this.path, `${reasonOf(error)}${this.#opened ? "" : ". KENAZ_STORE can name another file"}`);
    }
  }

  #current(): Opened {
    const isCurrent = this.#opened?.obstacle
      ? stateOf(this.path) === this.#state
      : identityOf(this.path) === this.#identity;
    if (this.#opened && isCurrent) return this.#opened;
    this.close();
    settle(this.path);
    [this.#identity, this.#state] = [identityOf(this.path), stateOf(this.path)];
    this.#opened = openDatabase(this.path);
    this.#identity ||= identityOf(this.path);
    return this.#opened;
  }

  #recover(): void {
    const obstacle = this.#opened?.obstacle;
    this.close();
    try {
      if (obstacle) throw obstacle;
      const news = recover(this.path, this.#identity);
      if (news) this.#onRecovery(news);
    } catch (error) {
      if (reasonOf(error) === (error as Error).message) throw error;
      throw storeError(this.path, `it is damaged, and cannot be recovered while ${reasonOf(error)}`);
    }
  }
}
