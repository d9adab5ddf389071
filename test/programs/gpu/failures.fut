-- A check that fails inside any kind of kernel is reported with its numbers, and stops what comes after.

-- ==
-- entry: in_map in_reduction in_scan in_rows in_loop
-- input { [1, 2, 3] [0i64, 5, 1] } error: Index \[5\] out of bounds for array of shape \[3\]
-- input { [1, 2, 3] [0i64, -1, 1] } error: Index \[-1\] out of bounds
-- input { [1, 2, 3] [0i64, 2, 1] } auto output

entry in_map (xs: []i32) (is: []i64) = map (\i -> xs[i]) is
entry in_reduction (xs: []i32) (is: []i64) = i32.sum (map (\i -> xs[i]) is)
entry in_scan (xs: []i32) (is: []i64) = scan (+) 0 (map (\i -> xs[i]) is)

entry in_rows (xs: []i32) (is: []i64) =
  map (\i -> let row = tabulate 100 (\j -> xs[if j == 70 then i else 0] + i32.i64 j) in map (* i32.sum row) (reverse row)) is

entry in_loop (xs: []i32) (is: []i64) = iterate 4 (\is -> map (\i -> i64.i32 xs[i] % 3) (reverse is)) is

-- ==
-- entry: divided
-- input { [4, 0, 2] } error: division by zero

entry divided (xs: []i32) = map (12 /) xs

-- The last part of this nest reads `xs[i]` again, which only the first part checks.
-- ==
-- entry: in_parts
-- input { 100i64 [1, 2] [1, 2, 3, 4, 5, 6, 7, 8] } error: out of bounds for array of shape \[2\]

entry in_parts (n: i64) (xs: []i32) (ys: [8]i32) =
  #[flattening(only_inner)]
  tabulate n (\i -> let x = xs[i] let total = i32.sum (map (^ x) ys) in map (+ x + total) ys)
