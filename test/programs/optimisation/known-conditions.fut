-- A check whose condition is known where its code is generated fails only if that condition is false.

-- ==
-- entry: hidden
-- input { 1 } output { 1 }

entry hidden (x: i32) = assert (opaque true) x

-- On a CPU, the iterations with `i < m` run apart from the others.
-- ==
-- entry: in_range
-- input { [1, 2] [true, true, false] } output { [2, 4, 0] }
-- input { [1, 2] [true, true, true] } error: Index \[2\] out of bounds

entry in_range [m] [n] (xs: [m]i32) (flags: [n]bool) =
  tabulate n (\i -> (if i < m then xs[i] else 0) + (if flags[i] then xs[i] else 0))

-- In a kernel, the inner loop is written once for each value of `c`.
-- ==
-- entry: each_side
-- input { true [[0, 1], [1, 1]] [3, 4] } output { [8, 10] }
-- input { false [[6, 7], [8, 9]] [3, 4] } output { [0, 0] }
-- input { false [[6, 7], [8, 1]] [3, 4] } error: Assertion is false

entry each_side (c: bool) (rows: [][]i32) (table: []i32) =
  let term x = (if c then #[unsafe] table[x] else 0) + (if x > 5 then 0 else assert c x)
  in map (\row -> #[sequential] i32.sum (map term row)) rows
