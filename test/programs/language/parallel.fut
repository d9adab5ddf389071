-- The prelude's parallel operations.

-- ==
-- entry: classes
-- input { [5, -2, 0, 8, -7, 3] } output { [-2, -7] [0, 8] [5, 3] }
-- input { empty([0]i32) } output { empty([0]i32) empty([0]i32) empty([0]i32) }
entry classes (xs: []i32) = partition2 (< 0) (\x -> x % 2 == 0) xs

-- ==
-- entry: kept
-- input { [[1, 2], [0, 3], [4, 5]] } output { [[1, 2], [4, 5]] }
-- input { [[0, 2]] } output { empty([0][2]i32) }
entry kept (xss: [][]i32) = filter (\xs -> xs[0] > 0) xss

-- ==
-- entry: prefixes
-- input { [3, 1, 4] } output { [3, 4, 8] [0, 3, 4] }
entry prefixes (xs: []i32) = (scan (+) 0 xs, exscan (+) 0 xs)

-- ==
-- entry: bins
-- input { [0i64, 2i64, 0i64, -1i64, 3i64] } output { [2, 0, 1] [[9, 0], [0, 0], [9, 0]] }
entry bins (is: []i64) =
  ( hist (+) 0 3 is (map (\_ -> 1i32) is)
  , scatter_2d (replicate 3 [0i32, 0]) (map (\i -> (i, 0)) is) (map (\_ -> 9) is)
  )

-- ==
-- entry: expanded
-- input { [2i64, 0i64, 3i64] }
-- output { [2i64, 0i64, 3i64] [true, false, true, false, false] [0i64, 2i64, 2i64] [0i64, 1i64, 0i64, 1i64, 2i64] }
entry expanded (ns: []i64) = flatmap' (\n -> iota n) ns

-- What `zip` gives can be updated without touching what it was made from.
-- ==
-- entry: fresh
-- input { [1, 2] } output { [1, 2] [7, 2] [8, 2] }
entry fresh (xs: []i32) =
  let (ys, zs) = unzip (zip xs xs with [0] = (7, 8))
  in (xs, ys, zs)

-- ==
-- entry: diagonal
-- input { [0, 1, 2, 3, 4, 5, 6, 7, 8] 2i64 } output { [[0, 1], [4, 5]] }
-- input { [0, 1, 2, 3, 4, 5, 6, 7, 8] 3i64 } error: out of bounds
entry diagonal (xs: []i32) (n: i64) = intrinsics.flat_index_2d xs 0 n 4 2 1
