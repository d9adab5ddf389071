-- Contended atomics: a histogram of pairs takes a lock for each update, and there are only 16 locks.
-- ==
-- entry: slow repaired
-- random input { [100000]i32 }
-- nobench input { [0, 16, 1] } auto output

def binOf (x: i32) = i64.i32 (x & 15)

entry slow (xs: []i32) =
  unzip (hist (\(a, m) (b, n) -> (a + b, i32.max m n)) (0, i32.lowest) 16 (map binOf xs) (zip xs xs))

entry repaired (xs: []i32) =
  (hist (+) 0 16 (map binOf xs) xs, hist i32.max i32.lowest 16 (map binOf xs) xs)
