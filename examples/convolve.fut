-- A 2-D convolution whose window size is known only at run time.
-- ==
-- random input { [5][5]f32 [512][512]f32 } auto output
-- nobench input { [[1f32, 0f32], [0f32, 2f32]] [[1f32, 2f32, 3f32], [4f32, 5f32, 6f32]] }
-- output { [[11f32, 14f32]] }

def main [h] [w] [r] (window: [r][r]f32) (image: [h][w]f32) =
  tabulate_2d (h - r + 1) (w - r + 1) (\i j ->
    f32.sum (flatten (tabulate_2d r r (\a b -> window[a, b] * image[i + a, j + b]))))
