-- Every way in which the multicore back end cuts a sweep. Each entry point makes its own input from two sizes.

def noise (i: i64) = i32.i64 (i * 7919 % 1009)
def grid n m = tabulate_2d n m (\i j -> noise (i * m + j))

-- Associative, but not commutative.
def compose (a: i32, b: i32) (c, d) = (a * c, b * c + d)
def steps (xs: []i32) = map (\x -> (x | 1, x)) xs

entry rows n m = grid n m
entry cube n m = tabulate_3d n m (n + 1) (\i j k -> i * 10000 + j * 100 + k)
entry ordered n m = (reduce compose (1, 0) (steps (flatten (grid n m)))).1
entry row_totals n m = map (\row -> (reduce compose (1, 0) (steps row)).1) (grid n m)
entry scanned n m = map (.1) (scan compose (1, 0) (steps (flatten (grid n m))))
entry row_scans n m = map (scan (+) 0) (grid n m)
entry kept n m = filter (> 500) (flatten (grid n m))

entry counts n m = hist (+) 0i32 m (tabulate (n * m) (\i -> i64.i32 (noise i) % (m + 1))) (tabulate (n * m) noise)
entry sparse n m = hist i32.max 0 (200 * n * m) (tabulate (n * m) (\i -> i % 3)) (tabulate (n * m) noise)
entry sparse_sums n m = hist (+) 0i64 (200 * n * m) (tabulate (n * m) (\i -> i % 3)) (iota (n * m))
entry vectors n m = hist (map2 (+)) (replicate m 0) 4 (tabulate n (% 4)) (grid n m)
entry columns n m = reduce_by_index (transpose (grid m 4)) (map2 (+)) (replicate m 0) (tabulate n (% 4)) (grid n m)

def best k n =
  let larger (a: i32, i: i64) (b, j) = if a > b || (a == b && i < j) then (a, i) else (b, j)
  in map (.1) (hist larger (i32.lowest, i64.highest) k (tabulate n (% 3)) (tabulate n (\i -> (noise i, i))))

entry pairs (n: i64) m = best 3 (n * m)
entry locked (n: i64) m = best (500 * n * m) (n * m)

entry scanned_counts n m =
  let xs = flatten (grid n m)
  in (scan (+) 0 xs, hist (+) 0i32 5 (map (\x -> i64.i32 x % 5) xs) xs)

-- Each iteration allocates arrays of its own size, and passes on one from outside by reference.
entry irregular n m =
  let shared = tabulate m noise
  let grow (xs: []i32) = filter (> 100) xs ++ [i32.sum xs]
  in tabulate n (\i -> i32.sum (loop xs = shared for _k < i % 4 do grow xs))

def total [n] (xs: [n]i32) : i32 =
  let half = n / 2
  in if half < 2
     then i32.sum xs
     else i32.sum (tabulate 2 (\side -> total (if side == 0 then xs[:half] else xs[half:])))

entry recursive n m = total (flatten (grid n m))

def depth (n: i64) : i64 = if n == 0 then 0 else (depth (n - 1) * 3 + n) % 1000003

entry deep n m = tabulate n (\i -> depth (m + i))

entry rounded n m = f32.sum (tabulate (n * m) (\i -> f32.i32 (noise i) / 7))

-- Many iterations fail, each with a message of its own.
entry out_of_bounds (n: i64) (m: i64) =
  let xs = opaque (iota 40)
  in tabulate n (\i -> i64.sum (tabulate m (\j -> xs[i * 9 + j])))

entry failing_operator (n: i64) (m: i64) =
  hist (\a b -> assert (a < 100) (a + b)) 0u8 (500 * n * m) (replicate (n * m) 0) (replicate (n * m) 1)

entry too_large (n: i64) (m: i64) = tabulate n (\i -> (opaque (replicate (m + i) 1i32))[0])
