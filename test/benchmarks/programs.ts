/** Programs of any length for the benchmarks. */

export const range = (count) => [...Array(count).keys()];

export const definition = (at) => `-- | Step ${at}, which follows \`step${Math.max(at - 1, 0)}\`@term.
def step${at} [n] (scale: f32) (xs: [n]f32) : [n]f32 =
  let total = reduce (+) 0 (map (\\x -> x * scale + ${at}) xs)
  in map2 (\\x i -> if i % ${at + 2} == 0 then x / total else x) xs (iota n)
`;

const chain = (count) =>
  range(count)
    .map((at) => `step${at} 2`)
    .join(" |> ");

/** Five lines for each of `count` functions, of which `main` calls the first `used`. */
export const program = (count, used) =>
  `${range(count).map(definition).join("\n")}\ndef main xs = xs |> ${chain(used)}\n`;
