/** A remote host's files: what it was sent or has built, each kept under its hash, and what is fetched from it. */
import { createHash } from "node:crypto";
import { closeSync, createReadStream, openSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { RunError } from "../failure.ts";
import { formatBytes } from "../format.ts";
import { hashFile, type HashedFile } from "../input-file.ts";
import { hashOf } from "../parts.ts";
import type { Control } from "../trial.ts";
import type { Connection } from "./connection.ts";
import { lines, sh, type Script } from "./shell.ts";

export interface HostFacts {
  readonly hostName: string;
  /** Outlasts the connection. */
  readonly store: string;
  /** Goes with the connection. */
  readonly scratch: string;
  /** All that compiled code depends on. The nodes of a cluster share a store, and need not be alike. */
  readonly platform: string;
}

const greeting = sh`printf %s "$store"; next; printf %s "$scratch"; next; uname -n; next
  uname -m; getconf GNU_LIBC_VERSION; echo "$CC $CFLAGS"; cksum < "$(command -v \${CC:-cc})"
  grep -m 2 -E '^(model name|flags|Features|CPU part)' /proc/cpuinfo`;

/** What is smaller goes without a word. */
const notableBytes = 2 ** 22;

export class Host {
  /** Of the work that holds the host. */
  control: Control = {};
  readonly name: string;
  readonly connection: Connection;
  #facts: Promise<HostFacts> | undefined;
  readonly #present = new Map<string, Promise<string>>();
  readonly #hashes = new Map<string, HashedFile>();
  #scratchCount = 0;

  constructor(name: string, connection: Connection) {
    this.name = name;
    this.connection = connection;
    connection.onNotice = (line) => this.say(`${name}: ${line}`);
  }

  get facts(): Promise<HostFacts> {
    return (this.#facts ??= this.#greet());
  }

  say(message: string): void {
    this.control.onProgress?.({ stage: "compiling", message });
  }

  /** Gives the sections of its output. `failure` starts the message if any command of it fails. */
  async must(script: Script, failure: string): Promise<readonly string[]> {
    const { status, sections, errors } = await this.connection.ask(sh`set -e\n${script}`, this.control.signal);
    if (status !== 0) throw new RunError("tool", `${failure} on ${this.name}:\n${errors.slice(0, 4000)}`);
    return sections;
  }

  /** A path that nothing has yet. */
  async newScratch(): Promise<string> {
    return join((await this.facts).scratch, `${this.#scratchCount++}`);
  }

  async pathOf(hash: string): Promise<string> {
    return join((await this.facts).store, "files", hash);
  }

  /** The host's copy of a plain file. */
  async send(file: string, knownHash?: string): Promise<string> {
    const { ino, size, mtimeNs, ctimeNs } = statSync(file, { bigint: true });
    const state = [file, ino, size, mtimeNs, ctimeNs].join();
    const hashed = knownHash
      ? { path: file, bytes: Number(size), hash: knownHash }
      : (this.#hashes.get(state) ?? (await hashFile(file, this.control.signal)));
    this.#hashes.set(state, hashed);
    return this.#keep(hashed.hash, (path) => this.#upload(path, hashed.bytes, unchanged(hashed)));
  }

  sendBytes(content: string | Uint8Array): Promise<string> {
    const bytes = Buffer.from(content);
    return this.#keep(hashOf(bytes), (path) => this.#upload(path, bytes.length, [bytes]));
  }

  /** The file `product` that a script leaves in an empty folder. The script is asked for only if `key` is new here. */
  async make(key: unknown, scriptOf: () => Promise<Script>): Promise<string> {
    const { platform } = await this.facts;
    return this.#keep(hashOf(JSON.stringify([key, platform])), async (path) => {
      const [script, folder] = [await scriptOf(), await this.newScratch()];
      const partial = await this.pathOf(`${this.connection.mark}-made`);
      this.say(`Compiling on ${this.name}`);
      await this.must(
        sh`mkdir ${folder}; cd ${folder}\n${script}\nmv product ${partial}; mv -f ${partial} ${path}; rm -r ${folder}`,
        "The C compiler failed",
      );
    });
  }

  /** Moves files, or the plain files in folders, from their paths there to their paths here. Any may be absent. */
  async fetch(wanted: readonly (readonly [there: string, here: string])[], signal?: AbortSignal): Promise<void> {
    if (wanted.length === 0) return;
    const script = wanted.map(
      ([there], at) => sh`for file in ${there} ${there}/*; do
        [ -f "$file" ] && [ ! -h "$file" ] || continue
        next; printf %s/%s ${at} "\${file#${there}}"; next; echo; cat "$file"
      done; rm -rf ${there}`,
    );
    let label: Buffer[] = [];
    let file: number | undefined;
    // Each file's name is followed by a line break and its content, so that even an empty one is heard of.
    function onOutput(bytes: Buffer, section: number): void {
      if (section % 2 === 1) return void label.push(bytes);
      if (label.length === 0) return writeFileSync(file!, bytes);
      const [at, name] = Buffer.concat(label)
        .toString()
        .split(/\/(.*)/s);
      const previous = file;
      file = openSync(join(wanted[Number(at)][1], basename(name)), "w");
      if (previous !== undefined) closeSync(previous);
      label = [];
      writeFileSync(file, bytes.subarray(1));
    }
    try {
      await this.connection.run(lines(script), { onOutput, signal });
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  async #greet(): Promise<HostFacts> {
    this.say(`Connecting to ${this.name}`);
    const [store, scratch, hostName, platform] = (await this.connection.ask(greeting, this.control.signal)).sections;
    return { store, scratch, hostName: hostName.trim(), platform };
  }

  /** Using a file keeps it from being tidied away. */
  #keep(hash: string, create: (path: string) => Promise<void>): Promise<string> {
    const find = async () => {
      const path = await this.pathOf(hash);
      const { status } = await this.connection.ask(sh`[ -f ${path} ] && touch ${path}`, this.control.signal);
      if (status !== 0) await create(path);
      return path;
    };
    const found = this.#present.get(hash) ?? find();
    this.#present.set(hash, found);
    found.catch(() => this.#present.delete(hash));
    return found;
  }

  async #upload(path: string, bytes: number, content: Parameters<Connection["upload"]>[1]): Promise<void> {
    if (bytes >= notableBytes) this.say(`Sending ${formatBytes(bytes)} to ${this.name}`);
    const partial = await this.pathOf(await this.connection.upload(bytes, content, this.control.signal));
    await this.must(sh`chmod 700 ${partial}; mv -f ${partial} ${path}`, "A file could not be kept");
  }
}

/** The last chunk is held back until the whole is known to have the hash that it will be kept under. */
async function* unchanged({ path, bytes, hash }: HashedFile): AsyncIterable<Buffer> {
  const seen = createHash("sha256");
  let last: Buffer = Buffer.alloc(0);
  for await (const chunk of bytes ? createReadStream(path, { end: bytes - 1, highWaterMark: 2 ** 20 }) : []) {
    yield last;
    seen.update((last = chunk as Buffer));
  }
  if (seen.digest("hex") !== hash) throw new RunError("input", `${path} changed while it was being sent.`);
  yield last;
}
