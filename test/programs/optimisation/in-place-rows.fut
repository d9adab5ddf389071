-- Each row is built, and then updated by a loop, in its place in the result.
-- ==
-- input { [[1, 2, 3], [4, 5, 6]] } output { [[2, 6, 12], [8, 18, 30]] }
-- structure { kernels 1 scratch 1 }

def main [m] (a: [][m]i32) =
  map (\row -> loop row = map (* 2) row for i < m - 1 do row with [i + 1] = row[i] + row[i + 1]) a
