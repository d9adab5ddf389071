-- Indexing, slicing, ranges and updates, with their run-time checks.

-- ==
-- entry: strided
-- input { [10, 11, 12, 13, 14] 0i64 6i64 2i64 } output { [10, 12, 14] }
-- input { [10, 11, 12, 13, 14] 4i64 -1i64 -3i64 } output { [14, 11] }
-- input { [10, 11, 12, 13, 14] 9i64 9i64 1i64 } output { empty([0]i32) }
-- input { [10, 11, 12, 13, 14] 0i64 7i64 2i64 } error: Index \[0:7:2\] out of bounds for array of shape \[5\]
-- input { [10, 11, 12, 13, 14] 1i64 3i64 0i64 } error: out of bounds
entry strided (xs: []i32) (i: i64) (j: i64) (s: i64) = xs[i:j:s]

-- ==
-- entry: every
-- input { [1, 2, 3, 4, 5] 2i64 } output { [1, 3, 5] }
-- input { [1, 2, 3, 4, 5] -2i64 } output { [5, 3, 1] }
-- input { empty([0]i32) -1i64 } output { empty([0]i32) }
entry every (xs: []i32) (s: i64) = xs[::s]

-- ==
-- entry: cell
-- input { [[1, 2, 3], [4, 5, 6]] 1i8 2i64 } output { 6 }
-- input { [[1, 2, 3], [4, 5, 6]] -1i8 2i64 } error: Index \[-1, 2\] out of bounds for array of shape \[2\]\[3\]
entry cell (xss: [][]i32) (i: i8) (j: i64) = xss[i, j]

-- A range may span more than its type can count.
-- ==
-- entry: stepped
-- input { -120i8 0i8 127i8 } output { [-120i8, 0i8, 120i8] }
-- input { 7i8 4i8 1i8 } output { [7i8, 4i8, 1i8] }
-- input { 3i8 3i8 9i8 } error: Range 3..3...9 is invalid
entry stepped (a: i8) (b: i8) (c: i8) = a..b...c

-- ==
-- entry: column
-- input { [[1, 2], [3, 4]] [8, 9] } output { [[1, 8], [3, 9]] }
-- input { [[1, 2], [3, 4]] [8, 9, 10] } error: Shape \[2\] of slice does not match shape \[3\] of value
entry column (xss: *[][]i32) (ys: []i32) = xss with [:, 1] = ys

-- The new value is computed before the array that it goes into.
-- ==
-- entry: chained
-- input { [5, 6] } output { [0, 5] }
entry chained (xs: *[]i32) = (xs with [0] = 0) with [1] = xs[0]

-- ==
-- entry: grid
-- input { 2i64 2i64 [1, 2, 3, 4] } output { [[1, 2], [3, 4]] }
-- input { 2i64 3i64 [1, 2, 3, 4] } error: cannot match shape of type "\[6\]i32"
-- input { 4294967296i64 4294967296i64 empty([0]i32) } error: Cannot unflatten
entry grid (n: i64) (m: i64) (xs: []i32) = unflatten (xs :> [n * m]i32)

-- ==
-- entry: turned
-- input { 1i64 [1, 2, 3] } output { [2, 3, 1] [3, 1, 2] }
-- input { -9223372036854775808i64 [1, 2, 3] } output { [2, 3, 1] [3, 1, 2] }
-- input { 5i64 empty([0]i32) } output { empty([0]i32) empty([0]i32) }
entry turned (r: i64) (xs: []i32) = (rotate r xs, rotate (-1) xs)
