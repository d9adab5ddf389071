-- Spills: an array that is indexed by data cannot stay in registers. Each thread counts the distinct values of 200 draws.
-- ==
-- entry: slow repaired
-- random input { [2000000]u32 }
-- nobench input { [1u32] } auto output

def next (state: u32) = state * 1664525 + 1013904223

entry slow (seeds: []u32) =
  map (\seed ->
         let (_, seen) =
           loop (state, seen) = (seed, replicate 64 0i32) for _draw < 200 do
             (next state, seen with [i64.u32 (state >> 26)] = 1)
         in #[sequential] i32.sum seen)
      seeds

entry repaired (seeds: []u32) =
  map (\seed ->
         let (_, seen) =
           loop (state, seen) = (seed, 0u64) for _draw < 200 do
             (next state, seen | 1 << u64.u32 (state >> 26))
         in u64.popc seen)
      seeds
