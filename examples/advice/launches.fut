-- A launch-bound loop: each step is a kernel with next to nothing to do.
-- ==
-- entry: slow repaired
-- random input { 1000i32 [4096]f32 }
-- nobench input { 2 [0.5f32] } output { [0.5625f32] }

def step (x: f32) = 3 * x * (1 - x)

entry slow (steps: i32) (xs: []f32) = iterate steps (map step) xs

entry repaired (steps: i32) (xs: []f32) = map (iterate steps step) xs
