-- Work for `events.ts`: tiny kernels, and an allocation whose size changes in every round.
def main (rounds: i64) =
  loop xs = iota 16 for round < rounds do
    let sums = scan (+) 0 xs
    in tabulate (8 + round % 32) (\i -> sums[i % length sums] % 7)
