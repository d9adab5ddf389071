/** The compilers to choose from, and the one that Run uses. */
import { canCompile, type WrittenLanguage } from "../../profiles/language-text.ts";
import type { Toolchain } from "../../profiles/toolchains/toolchain.ts";
import { request } from "../bridge.ts";
import { Preference } from "../state/preference.svelte.ts";

export class Toolchains {
  /** This Kenaz first. Empty until they have been found. */
  list: readonly Toolchain[] = $state.raw([]);
  isManaging = $state(false);
  readonly #chosen = new Preference("toolchain", "kenaz");
  readonly #language: () => WrittenLanguage | "futhark";

  constructor(language: () => WrittenLanguage | "futhark") {
    this.#language = language;
  }

  /** Those for the program's language. One that does not start stays, so that a run can say why. */
  get offered(): readonly Toolchain[] {
    return this.list.filter(({ version, isUsable }) => !isUsable || canCompile(version, this.#language()));
  }

  /** Until the list has come, the remembered one is taken on trust. */
  get chosen(): string {
    const name = this.#chosen.value;
    return this.list.length === 0 || this.offered.some((it) => it.name === name) ? name : this.list[0].name;
  }

  choose(name: string): void {
    this.#chosen.value = name;
  }

  /** If the store cannot be read, the list of runs says so. */
  async refresh(): Promise<void> {
    this.list = await request("toolchains").catch(() => this.list);
  }

  async add(name: string, command: string): Promise<void> {
    await request("addToolchain", name, command);
    await this.refresh();
  }

  async remove(name: string): Promise<void> {
    await request("removeToolchain", name);
    await this.refresh();
  }
}
