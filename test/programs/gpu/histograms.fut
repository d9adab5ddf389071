-- Each way to combine atomically: an instruction, compare-and-swap and a lock, in shared and in global memory.

-- ==
-- entry: counts products wide bytes pairs vectors
-- random input { 0i64 [10]i32 } auto output
-- random input { 7i64 [0]i32 } auto output
-- random input { 7i64 [301]i32 } auto output
-- random input { 500i64 [90]i32 } auto output
-- no_oclgrind compiled random input { 20000i64 [50001]i32 } auto output

-- Bins that are counted in slabs.
-- ==
-- entry: counts products wide pairs
-- no_oclgrind compiled random input { 12001i64 [800001]i32 } auto output

-- Some of these are out of range on purpose.
def bins (k: i64) (xs: []i32) = map (\x -> i64.i32 x % (k + 2) - 1) xs

entry counts k xs = hist (+) 0i32 k (bins k xs) (map (const 1) xs)
entry products k xs = hist (*) 1 k (bins k xs) (map (| 1) xs)
entry wide k xs = hist i64.max i64.lowest k (bins k xs) (map i64.i32 xs)
entry bytes k xs = hist (+) 0 k (bins k xs) (map i8.i32 xs)
entry vectors k xs = hist (map2 (+)) (replicate 3 0) k (bins k xs) (map (\x -> [x, 1, x * x]) xs)

entry pairs k xs =
  let larger (a: i32, i: i64) (b, j) = if a > b || (a == b && i < j) then (a, i) else (b, j)
  in map (.1) (hist larger (i32.lowest, i64.highest) k (bins k xs) (zip xs (indices xs)))

-- ==
-- entry: per_row
-- random input { [5][200]i32 } auto output
-- random input { [90][4]i32 } auto output

entry per_row (a: [][]i32) = map (\row -> hist (+) 0 11 (bins 11 row) row) a
