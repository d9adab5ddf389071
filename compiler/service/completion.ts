/** What could be typed at the cursor. The checker is asked what it would look among, were a name there. */
import { posix } from "node:path";
import type { Identifier } from "../syntax/ast.ts";
import { keywords, tokenize } from "../syntax/lexer.ts";
import { abandon, forced, type Member, type Space, type Structure } from "../types/scope.ts";
import { showType } from "../types/show.ts";
import type { Type } from "../types/tree.ts";
import { resolve } from "../types/types.ts";
import { documentationOf, kindOf, type Kind } from "./describe.ts";
import { meaningOf, NameIndex } from "./name-index.ts";
import type { Project } from "./project.ts";

export interface Candidate {
  readonly name: string;
  readonly kind: Kind | "keyword" | "constructor" | "file";
  /** A value's type. */
  readonly detail?: string;
  readonly documentation?: string;
}

export interface Completion {
  /** A candidate replaces the text from this offset to the cursor. */
  readonly from: number;
  /** Local variables come first, nearest first, and the rest by name. */
  readonly candidates: readonly Candidate[];
}

const words = keywords.map((name): Candidate => ({ name, kind: "keyword" }));

function byRelevance(a: Candidate, b: Candidate): number {
  const [isLocalA, isLocalB] = [a.kind === "variable", b.kind === "variable"];
  return isLocalA || isLocalB ? Number(isLocalB) - Number(isLocalA) : a.name < b.name ? -1 : 1;
}

export function complete(project: Project, path: string, offset: number): Completion {
  const text = project.text(path);
  const line = text.slice(offset && text.lastIndexOf("\n", offset - 1) + 1, offset);
  const imported = /\bimport\s*"([^"]*)$/.exec(line)?.[1];
  if (imported !== undefined) return { from: offset - imported.length, candidates: importsFrom(project, path) };

  const last = tokenize(`${line}q`, { comments: true }).at(-2)!;
  const from = offset + 1 - last.text.length;
  if (last.kind === "constructor") return { from, candidates: constructorsIn(text, from) };
  if (last.kind !== "name") return { from: offset, candidates: [] };

  let found: (() => Candidate[]) | undefined;
  class Probe extends NameIndex {
    seeking({ span }: Identifier, space: Space, layers: readonly Structure[]): void {
      if (span.start !== from) return;
      const members = visibleIn(layers, space);
      found = () => [...members].map(([name, member]) => candidateOf(name, member)).sort(byRelevance);
    }

    override projected(field: Identifier, record: Type): void {
      if (field.span.start !== from) return super.projected(field, record);
      found = () => fieldsOf(record);
      // Otherwise the record would be required to have the half-typed field.
      abandon();
    }
  }
  project.probe(path, offset, () => new Probe());
  const isQualified = text[from - 1] === "." && text[from - 2] !== ".";
  const isDeclared = /\b(?:def|entry|let|val|for)\s+$/.test(line.slice(0, last.start));
  return { from, candidates: isDeclared ? [] : [...(found?.() ?? []), ...(isQualified ? [] : words)] };
}

/** Modules are offered in every name space, since they lead to its members. */
function visibleIn(layers: readonly Structure[], space: Space): Map<string, Member> {
  const visible = new Map<string, Member>();
  for (const from of new Set([space, "terms"] as const)) {
    for (const layer of layers.toReversed()) {
      for (const [name, found] of [...layer[from]].reverse()) {
        if (visible.has(name) || !/^\p{L}/u.test(name)) continue;
        const member = forced<Member>(found);
        if (from === space || kindOf(member) === "module") visible.set(name, member);
      }
    }
  }
  return visible;
}

/** Most candidates are the same from one request to the next. */
const described = new WeakMap<Member, Candidate>();

function candidateOf(name: string, member: Member): Candidate {
  const known = described.get(member);
  if (known) return known;
  const meaning = meaningOf(member);
  const detail = meaning.kind === "value" ? showType(meaning.type) : undefined;
  const candidate = { name, kind: kindOf(member), detail, documentation: documentationOf(member) };
  described.set(member, candidate);
  return candidate;
}

function fieldsOf(type: Type): Candidate[] {
  const record = resolve(type);
  if (record.kind !== "record") return [];
  return [...record.fields].map(([name, part]) => ({ name, kind: "field", detail: showType(part) }));
}

/** Sum types are structural, so any constructor that the file mentions may fit. */
function constructorsIn(text: string, except: number): Candidate[] {
  const tokens = tokenize(text).filter(({ kind, start }) => kind === "constructor" && start !== except);
  return [...new Set(tokens.map((token) => token.text))].map((name) => ({ name, kind: "constructor" }));
}

const importsFrom = (project: Project, path: string): Candidate[] =>
  project.host
    .filesAround(path)
    .filter((other) => other !== path)
    .map((other) => ({ name: posix.relative(posix.dirname(path), other).slice(0, -".fut".length), kind: "file" }));
