/** Sorts a compiler's flags by the step that wants them. */
export interface Flags {
  readonly preprocessor: readonly string[];
  /** Those on which the host and the device must agree. */
  readonly language: readonly string[];
  readonly host: readonly string[];
  readonly linker: readonly string[];
}

const takesValue = /^-([DUIlL]|i(nclude|system|quote|dirafter|macros)|Xlinker)$/;

function stepFor(flag: string): keyof Flags {
  if (/^-([DUI]|i(nclude|system|quote|dirafter|macros))/.test(flag)) return "preprocessor";
  if (/^-([lL]|Wl,|Xlinker|static|s$)/.test(flag)) return "linker";
  return /^-(std=|f(no-)?(ms-|delayed-template|(un)?signed-char|short-|pack-struct))/.test(flag) ? "language" : "host";
}

export function sortFlags(given: readonly string[]): Flags {
  const flags = { preprocessor: [], language: ["-std=c++14"], host: ["-O2"], linker: [] } as Record<
    keyof Flags,
    string[]
  >;
  for (let at = 0; at < given.length; at++)
    flags[stepFor(given[at])].push(...given.slice(at, takesValue.test(given[at]) ? ++at + 1 : at + 1));
  return flags;
}

/** Tells files from flags and their values, in a command line as a compiler takes it. */
export function splitArguments(words: readonly string[]): { files: string[]; flags: string[] } {
  const isFlag = (word: string, at: number) => word.startsWith("-") || takesValue.test(words[at - 1] ?? "");
  return { files: words.filter((word, at) => !isFlag(word, at)), flags: words.filter(isFlag) };
}
