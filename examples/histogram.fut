-- Counting into few or many bins.
-- ==
-- random input { 256i64 [1000000]u32 } auto output
-- nobench input { 3i64 [0u32, 1u32, 4u32, 7u32, 5u32] }
-- output { [1, 3, 1] }

def main (bins: i64) (keys: []u32) =
  hist (+) 0i32 bins (map (\k -> i64.u32 (k % u32.i64 bins)) keys) (map (const 1) keys)
