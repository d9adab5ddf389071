-- Stream compaction that keeps about half of the input.
-- ==
-- random input { [1000000]f32 } auto output
-- nobench input { [0.25f32, 0.75f32, 0.5f32, 1f32] }
-- output { [0.75f32, 1f32] }

def main (xs: []f32) = filter (> 0.5) xs
