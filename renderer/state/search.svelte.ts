/** Finding and replacing across the project. References are listed in the same place. */
import type { Match, Matches, Query } from "../../electron/editing/shapes.ts";
import { messageOf, request } from "../bridge.ts";

const nothing: Matches = { matches: [], isComplete: true };

export class Search {
  query: Query = $state.raw({ pattern: "", replacement: "", matchesCase: false, isWholeWord: false, isRegular: false });
  found: Matches = $state.raw(nothing);
  failure: string | undefined = $state();
  /** Set while the matches are the references to this name. */
  referent: string | undefined = $state();
  #asked = 0;

  change(part: Partial<Query>): void {
    this.query = { ...this.query, ...part };
    this.referent = undefined;
  }

  showReferences(matches: readonly Match[]): void {
    const [{ excerpt, range }] = matches;
    this.#asked++;
    this.referent = excerpt.slice(range.column - 1, range.endColumn - 1);
    this.found = { matches, isComplete: true };
    this.failure = undefined;
  }

  async refresh(): Promise<void> {
    if (this.referent !== undefined) return;
    const asked = ++this.#asked;
    const answer = this.query.pattern === "" ? nothing : await request("search", this.query).catch(messageOf);
    if (asked !== this.#asked) return;
    [this.found, this.failure] = typeof answer === "string" ? [nothing, answer] : [answer, undefined];
  }
}
