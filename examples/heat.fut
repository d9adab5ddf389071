-- A five-point stencil applied many times, with clamped edges.
-- ==
-- random input { 20i32 [256][256]f32 } auto output
-- nobench input { 1 [[10f32, 0f32], [0f32, 0f32]] }
-- output { [[8f32, 1f32], [1f32, 0f32]] }

def step [h] [w] (t: [h][w]f32) : [h][w]f32 =
  let at i j = t[i64.max 0 (i64.min (h - 1) i), i64.max 0 (i64.min (w - 1) j)]
  in tabulate_2d h w (\i j -> 0.6 * at i j + 0.1 * (at (i - 1) j + at (i + 1) j + at i (j - 1) + at i (j + 1)))

def main (steps: i32) (t: [][]f32) = iterate steps step t
