/** The files that the service answers questions about. Paths are absolute. */
import type { Read } from "../check.ts";
import type { ParsedFile } from "../syntax/parser.ts";
import { Analyser, type Analysis } from "./analysis.ts";
import type { NameIndex } from "./name-index.ts";

export interface Host {
  /** A file's text as the editor has it. */
  readonly read: Read;
  /** The Futhark files of the project that holds a file. */
  readonly filesAround: (path: string) => readonly string[];
}

const nextDeclaration = /^(?:def|entry|type|module|open|import|local)\s/gm;

export class Project {
  readonly host: Host;
  readonly analyser: Analyser;

  constructor(host: Host, analyser = new Analyser()) {
    this.host = host;
    this.analyser = analyser;
  }

  text(path: string): string {
    return this.host.read(path)?.replace(/^\uFEFF/, "") ?? "";
  }

  parse(path: string): ParsedFile {
    return this.analyser.parse(path, this.text(path), false);
  }

  analyse(path: string, upTo?: number): Analysis {
    return this.analyser.analyse(this.host.read, path, upTo);
  }

  /** Checks a file as if a letter had been typed at an offset, which makes a name of whatever is begun there. */
  probe(path: string, offset: number, observe?: () => NameIndex): Analysis {
    const text = this.text(path);
    return this.suppose(path, `${text.slice(0, offset)}q${text.slice(offset)}`, offset, observe);
  }

  /** Checks another text in a file's place, as far as the end of the declaration at an offset. */
  suppose(path: string, text: string, offset: number, observe?: () => NameIndex): Analysis {
    nextDeclaration.lastIndex = offset + 1;
    return this.analyser.suppose(this.host.read, path, text.slice(0, nextDeclaration.exec(text)?.index), observe);
  }

  /** The project as it would be with other texts for some files. */
  with(texts: ReadonlyMap<string, string>): Project {
    return new Project({ ...this.host, read: (path) => texts.get(path) ?? this.host.read(path) }, this.analyser);
  }
}
