-- Contended atomics: the bins are too many for private copies, and seven keys in eight fall into the first.
-- ==
-- entry: slow repaired
-- random input { 1000000i64 [8000000]u32 }
-- nobench input { 3i64 [7u32, 8u32, 16u32, 1u32] } output { [2, 1, 1] }

def binOf (bins: i64) (x: u32) = if x & 7 == 0 then i64.u32 (x >> 3) % bins else 0

entry slow (bins: i64) (xs: []u32) = hist (+) 0i32 bins (map (binOf bins) xs) (map (const 1) xs)

entry repaired (bins: i64) (xs: []u32) =
  let keys = map (binOf bins) xs
  let first = i32.sum (map (\key -> i32.bool (key == 0)) keys)
  let others = hist (+) 0i32 bins (map (\key -> if key == 0 then -1 else key) keys) (map (const 1) xs)
  in others with [0] = first
