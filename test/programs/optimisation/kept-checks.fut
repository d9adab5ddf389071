-- Checks that look removable and are not.
-- ==
-- entry: wrapped
-- input { [1, 2] 9223372036854775807i64 } error: out of bounds

-- ==
-- entry: hashed
-- input { [1, 2, 3] } error: out of bounds

-- ==
-- entry: partly_read
-- input { [1, 2] [0i64, 7] } error: Index \[7\] out of bounds

-- ==
-- entry: invariant
-- input { [1, 2] 5i64 0i64 } output { empty([0]i32) }
-- input { [1, 2] 5i64 1i64 } error: Index \[5\] out of bounds

-- ==
-- entry: enormous
-- compiled input { 2305843009213693953i64 } error: memory

entry wrapped [n] (xs: [n]i32) (k: i64) = if k >= 0 && k + 1 < n then xs[k] else 0
entry hashed [n] (xs: [n]i32) = tabulate n (\i -> let h = i * 6364136223846793005 in if h < n then xs[h] else 0)
entry partly_read (xs: []i32) (is: []i64) = let ys = map (\i -> xs[i]) is in map (+ 1) (take 1 ys)
entry invariant (xs: []i32) (k: i64) (n: i64) = tabulate n (\i -> xs[k] + i32.i64 i)
entry enormous (n: i64) = let sums = scan (+) 0 (iota n) in sums[n / 2] + sums[n / 3]
