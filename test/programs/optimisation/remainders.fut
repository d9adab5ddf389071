-- What the ranges of indices say about a division holds only where they do.

-- `//` and `%%` round towards zero, so they do not take a negative `q * m + j` apart as `/` and `%` do.
-- ==
-- entry: towards_zero
-- input { 2i64 3i64 } output { [[-1i64, 0, 0], [0i64, 0, 0]] [[0i64, -2, -1], [0i64, 1, 2]] }

-- ==
-- entry: downwards
-- input { 2i64 3i64 } output { [[-1i64, -1, -1], [0i64, 0, 0]] [[0i64, 1, 2], [0i64, 1, 2]] }

def of_positions (f: i64 -> i64) n m = tabulate_2d n m (\i j -> f ((i - 1) * m + j))

entry towards_zero n m = (of_positions (// m) n m, of_positions (%% m) n m)
entry downwards n m = (of_positions (/ m) n m, of_positions (% m) n m)

-- Within the branch `j % n` needs no division. The read must then stay there.
-- ==
-- entry: near
-- input { [1, 2, 3] [0i64, 1000000000000000, 4] } output { [1, 0, 2] }

entry near [n] (xs: [n]i32) (js: [n]i64) = map (\j -> if 0 <= j && j < 2 * n then xs[j % n] else 0) js
