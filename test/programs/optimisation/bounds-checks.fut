-- Every index here is provably within bounds.
-- ==
-- input { [1, 2, 3, 4] } output { [9, 12, 15, 15] }
-- structure { assert 0 }

def main [n] (xs: [n]i32) =
  tabulate n (\i ->
    let before = if i > 0 then xs[i - 1] else 0
    in before + xs[(i + 1) % n] + xs[i64.min (n - 1) (i + 2)] + xs[n - 1 - i] + (loop s = 0 for j < i do s + xs[j]))
