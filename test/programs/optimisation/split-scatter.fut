-- A scatter of concatenations stores neither them nor their halves.
-- ==
-- input { [0, 0, 0, 0, 0, 0] [1, 2, 3] } output { [1, -1, 2, -2, 3, -3] }
-- structure { kernels 1 }

def main [n] (into: *[]i32) (xs: [n]i32) =
  let (evens, values, odds, negated) = unzip4 (tabulate n (\i -> (2 * i, xs[i] / 1, 2 * i + 1, 0 - xs[i])))
  in scatter into (evens ++ odds) (values ++ negated)
