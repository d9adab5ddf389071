/** The store's tables, which `docs/store.md` describes. */

/**
 * A store of version n has had the first n applied. Once released, an entry never changes. Indexes come last, where
 * `VACUUM` puts them, so that every store starts its tables on the same pages and `salvage.ts` can find them.
 */
export const migrations: readonly string[] = [
  `CREATE TABLE runs (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     status TEXT NOT NULL,
     origin TEXT NOT NULL,
     started_at TEXT NOT NULL,
     path TEXT NOT NULL,
     entry TEXT NOT NULL,
     toolchain TEXT NOT NULL,
     compiler_version TEXT NOT NULL,
     git_commit TEXT,
     backend TEXT NOT NULL,
     device TEXT NOT NULL,
     input_label TEXT NOT NULL,
     input_hash TEXT NOT NULL,
     result_hash TEXT NOT NULL,
     median_us REAL NOT NULL,
     spread REAL NOT NULL,
     peak_bytes INTEGER NOT NULL,
     source_hash TEXT NOT NULL,
     tuning TEXT,
     name TEXT,
     is_pinned INTEGER NOT NULL DEFAULT 0,
     deleted_at TEXT
   ) STRICT;
   CREATE TABLE tags (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     tag TEXT NOT NULL,
     PRIMARY KEY (run, tag)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE kernels (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     rank INTEGER NOT NULL,
     name TEXT NOT NULL,
     identity TEXT NOT NULL,
     kind TEXT NOT NULL,
     launches INTEGER NOT NULL,
     total_us REAL NOT NULL,
     median_us REAL NOT NULL,
     blocks INTEGER NOT NULL,
     threads INTEGER NOT NULL,
     file TEXT,
     line INTEGER,
     PRIMARY KEY (run, rank)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE blobs (
     hash TEXT PRIMARY KEY,
     content BLOB NOT NULL
   ) STRICT;
   CREATE TABLE parts (
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     name TEXT NOT NULL,
     is_json INTEGER NOT NULL,
     hash TEXT NOT NULL REFERENCES blobs,
     PRIMARY KEY (run, name)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE toolchains (
     name TEXT PRIMARY KEY,
     definition TEXT NOT NULL
   ) STRICT;
   CREATE TABLE matrices (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     started_at TEXT NOT NULL,
     plan TEXT NOT NULL,
     cells TEXT NOT NULL
   ) STRICT;
   CREATE INDEX runs_by_program ON runs (path, entry);
   CREATE INDEX parts_by_hash ON parts (hash);`,
];
