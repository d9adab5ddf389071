-- Two copies of one array fuse into a pass that reads it once. They must still not share memory.
-- ==
-- entry: both_updated
-- input { [1, 2, 3] } output { [7, 3, 6] [1, 8, 6] }

-- ==
-- entry: one_updated
-- input { [1, 2, 3] } output { [1, 3, 6] [1, 8, 6] [1, 3, 9] }

def sums [n] (xs: [n]i32) = spread n 0 (iota n) (scan (+) 0 xs)

entry both_updated (xs: []i32) =
  let original = sums xs
  let (a, b) = (copy original, copy original)
  in (a with [0] = 7, b with [1] = 8)

entry one_updated (xs: []i32) =
  let original = sums xs
  let (a, b, c) = (copy original, copy original, copy original)
  in (a, b with [1] = 8, c with [2] = 9)

-- A map that yields one value twice still makes two arrays, however it is taken apart.
-- ==
-- entry: twin_totals
-- input { [[1, 2, 3], [4, 5, 6]] } output { [7, 32] [8, 32] }
-- random input { [2][9000]i32 } auto output

-- ==
-- entry: twin_rows
-- input { [[1, 2, 3], [4, 5, 6]] } output { [[7, 3, 6], [4, 9, 15]] [[8, 3, 6], [4, 9, 15]] }
-- random input { [2][9000]i32 } auto output

entry twin_totals (rows: [][]i32) =
  let pairs = map (\row -> let total = i32.sum (reverse (scan (+) 0 row)) + row[0] in (total, total)) rows
  in unzip (pairs with [0] = (7, 8))

entry twin_rows (rows: [][]i32) =
  let pairs = map (\row -> map (\x -> (x, x)) (scan (+) 0 row)) rows
  in unzip (map unzip (pairs with [0, 0] = (7, 8)))

-- ==
-- entry: twin_scans
-- input { [1, 2, 3] } output { [7, 3, 6] [8, 3, 6] }
-- random input { [20000]i32 } auto output

entry twin_scans (xs: []i32) = unzip ((map (\x -> (x, x)) (scan (+) 0 xs)) with [0] = (7, 8))

-- An array that every iteration makes alike is still a new one each time, if a caller gets two of them.
-- ==
-- entry: two_iterations
-- input { 3i64 2i64 } output { [7i64, 2, 4] [0i64, 2, 4] }

#[noinline]
def last_two (m: i64) (n: i64) : (*[m]i64, *[m]i64) =
  loop (a, _) = (iota m, iota m) for _i < n do (map (* 2) (iota m), a)

entry two_iterations m n = let (a, b) = last_two m n in (a with [0] = 7, b)
