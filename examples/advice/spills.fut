-- Spills: an array that a long loop walks along cannot stay in registers. Each term needs only the two before it.
-- ==
-- entry: slow repaired
-- random input { [2000000]u32 }
-- nobench input { [1u32] } auto output

def next (older: u32) (newer: u32) = (newer * 1664525 + 1013904223) ^ older

entry slow (seeds: []u32) =
  map (\seed ->
         let terms =
           loop terms = replicate 256 seed for i in 2..<1024 do
             terms with [i % 256] = next terms[(i - 2) % 256] terms[(i - 1) % 256]
         in terms[255])
      seeds

entry repaired (seeds: []u32) =
  map (\seed -> (loop (older, newer) = (seed, seed) for _i in 2..<1024 do (newer, next older newer)).1) seeds
