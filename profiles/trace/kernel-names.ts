/** Names that fit a table, for kernels whose C++ signatures can fill a screen. */

const mostLetters = 72;

/** `void at::native::fill<4, std::array<char*, 1ul> >(int, float*)` becomes `fill<4, array<char*, 1ul>>`. */
export function shortName(signature: string): string {
  const plain = signature.replaceAll("(anonymous namespace)::", "");
  let [depth, start, end] = [0, 0, 0];
  for (; end < plain.length && !(depth === 0 && plain[end] === "("); end++) {
    if (plain[end] === "<") depth++;
    else if (plain[end] === ">") depth--;
    else if (plain[end] === " " && depth === 0) start = end + 1;
  }
  const name = plain.slice(start, end).replace(/\w+::/g, "").replaceAll(" >", ">") || "unnamed";
  return name.length > mostLetters ? `${name.slice(0, mostLetters - 1)}…` : name;
}

/** Gives each signature a short name that no other has. */
export function kernelNamer(): (signature: string) => string {
  const uses = new Map<string, number>();
  return (signature) => {
    const name = shortName(signature);
    const count = (uses.get(name) ?? 0) + 1;
    uses.set(name, count);
    return count === 1 ? name : `${name} #${count}`;
  };
}
